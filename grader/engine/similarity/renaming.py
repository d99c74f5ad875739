"""Replaces the names that a student chose with numbered ones, scope by scope."""

import ast
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)


def bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these bind in their own scope."""
    bound, declared = set(), set()
    for node in _within_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler)) and node.name:
            bound.add(node.name)
        elif isinstance(node, ast.alias) and (node.asname or node.name).isidentifier():
            bound.add(node.asname or node.name)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            declared.update(node.names)
    return bound - declared


def _within_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    unread = list(nodes)
    while unread:
        yield (node := unread.pop())
        if not isinstance(node, _SCOPES):
            unread.extend(ast.iter_child_nodes(node))


class Renamer(ast.NodeTransformer):
    """It also drops docstrings, and other strings that serve as comments."""

    def __init__(self, top_level: set[str], kept: set[str]) -> None:
        self._kept = kept
        self._scopes: list[dict[str, str | None]] = [dict.fromkeys(top_level)]
        self._members: set[str] = set()  # of the class whose body is being read; they are attributes
        self._count = 0

    def _renamed(self, name: str) -> str:
        scope = next((scope for scope in reversed(self._scopes) if name in scope), None)
        if scope is None or name in self._kept or name in self._members:
            return name
        if not (label := scope[name]):
            self._count += 1
            label = scope[name] = f"#{self._count}"
        return label

    def _visit_scope(self, names: set[str], nodes: Iterable[ast.AST]) -> list[ast.AST]:
        members, self._members = self._members, set()
        self._scopes.append(dict.fromkeys(names))
        visited = [new for node in nodes if (new := self.visit(node))]
        self._scopes.pop()
        self._members = members
        return visited

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._renamed(node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._renamed(node.arg)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        node.kind = None
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_comment = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_comment else self.generic_visit(node)

    def visit_alias(self, node: ast.alias) -> ast.AST:
        node.asname = self._renamed(node.asname or node.name)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.name = node.name and self._renamed(node.name)
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.name = self._renamed(node.name)
        members, self._members = self._members, bound_by(node.body)
        self.generic_visit(node)
        self._members = members
        return node

    def visit(self, node: ast.AST) -> ast.AST | None:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            return self._function(node)
        if isinstance(node, _COMPREHENSIONS):
            return self._comprehension(node)
        visited: ast.AST | None = super().visit(node)
        return visited

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> ast.AST:
        args = node.args
        outside = [*args.defaults, *args.kw_defaults]
        if not isinstance(node, ast.Lambda):
            node.name = self._renamed(node.name)
            outside += node.decorator_list
        for each in filter(None, outside):
            self.visit(each)
        parameters = [each for each in ast.iter_child_nodes(args) if isinstance(each, ast.arg)]
        body = node.body if isinstance(node.body, list) else [node.body]
        visited = self._visit_scope({each.arg for each in parameters} | bound_by(body), [*parameters, *body])
        if not isinstance(node, ast.Lambda):
            node.body = [each for each in visited if isinstance(each, ast.stmt)]
        return node

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> ast.AST:
        first = node.generators[0]
        self.visit(outside := first.iter)
        first.iter = ast.Constant(None)
        self._visit_scope(bound_by(each.target for each in node.generators), ast.iter_child_nodes(node))
        first.iter = outside
        return node
