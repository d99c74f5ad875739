"""Which names a statement binds, changes and reads."""

import ast
import copy
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault"}


def at_this_level(node: ast.AST) -> list[ast.AST]:
    """It and its nodes, down to and including the scopes nested in it, but not into them."""
    nodes = [node]
    for each in nodes:
        nodes += () if isinstance(each, _SCOPES) else ast.iter_child_nodes(each)
    return nodes


def bound(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.alias(name, other_name):
                yield other_name or name.partition(".")[0]


def changed(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(name), _, ast.Store()) | ast.Subscript(
                ast.Name(name), _, ast.Store()
            ):
                yield name
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in _MUTATORS:
                yield name


def called_names(code: ast.AST) -> set[str]:
    callees = (node.func for node in ast.walk(code) if isinstance(node, ast.Call))
    return {callee.id for callee in callees if isinstance(callee, ast.Name)}


def globals_read(code: ast.AST) -> Iterator[tuple[str, bool]]:
    """The module's names that it reads, each with whether that is in a function, and so happens later."""
    scopes = [(at_this_level(code), frozenset[str](), False)]
    for nodes, local, is_later in scopes:
        for node in nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in local:
                yield node.id, is_later
            elif isinstance(node, _SCOPES):
                inner = [each for child in ast.iter_child_nodes(node) for each in at_this_level(child)]
                shared = {name for each in inner if isinstance(each, ast.Global) for name in each.names}
                is_function = isinstance(node, (*FUNCTIONS, ast.Lambda))
                # Methods do not see their class's names, and a default is read outside its function.
                own = () if isinstance(node, ast.ClassDef) else bound(inner)
                scopes.append((inner, local.union(own) - shared, is_later or is_function))
            elif isinstance(node, ast.arguments):
                defaults = filter(None, (*node.defaults, *node.kw_defaults))
                yield from (name for default in defaults for name in globals_read(default))


def one_import_each(statement: ast.stmt) -> Iterator[ast.stmt]:
    """So that an absent module costs only its own name."""
    if not isinstance(statement, ast.Import | ast.ImportFrom) or len(statement.names) == 1:
        yield statement
        return
    for name in statement.names:
        single = copy.copy(statement)
        single.names = [name]
        yield single


def is_main_guard(statement: ast.stmt) -> bool:
    guards = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(statement, ast.If) and not statement.orelse and ast.unparse(statement.test) in guards
