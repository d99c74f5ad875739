"""Loads a hand-in's modules in a confined child, one top-level statement at a time.

The judge hears of each statement before it runs and says whether it may, so it can time each on its own.
"""

import __future__

import ast
import contextlib
import copy
import functools
import importlib
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from itertools import chain
from types import ModuleType
from typing import Any, NamedTuple

from grader.engine.hand_in import magics
from grader.engine.sandbox import client_calls
from grader.engine.sandbox.protocol import FILENAME, MAX_STEPS

Message = dict[str, Any]
# At the left margin, anything but an import, a definition or a comment.
_OTHER_STATEMENT = re.compile(r"^(?!(?:def|class|import|from)\b)[^\s#@)\"']", re.MULTILINE)
_BINDING = re.compile(r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_LOOPS = (ast.For, ast.While, ast.comprehension)


class Block(NamedTuple):
    module: str
    path: str
    is_main: bool
    is_cell: bool
    first_line: int
    text: str


class Loader:
    """It is also the finder and loader through which these modules import each other."""

    def __init__(self, blocks: list[Block], tell: Callable[[Message, BaseException | None], bool]) -> None:
        """`tell` reports the next statement and says whether to run it, or reports one that failed."""
        self.blocks, self._tell = blocks, tell
        self.main_modules = list(dict.fromkeys(block.module for block in blocks if block.is_main))
        self._paths = {block.module: block.path for block in blocks}
        self._steps_left = MAX_STEPS
        self._own_functions: set[str] = set()
        text = "\n".join(block.text for block in blocks)
        linecache.cache[FILENAME] = (len(text), None, text.splitlines(keepends=True), FILENAME)

    @functools.cached_property
    def _parsed(self) -> list[list[ast.stmt] | SyntaxError]:
        """A syntax error costs a notebook one cell. In a file that the exercise asks for, it is raised."""
        parsed: list[list[ast.stmt] | SyntaxError] = []
        for block in self.blocks:
            try:
                tree, _ = magics.parse(block.text, FILENAME, block.is_cell)
                parsed.append(ast.increment_lineno(tree, block.first_line - 1).body)
            except SyntaxError as error:
                error.lineno = block.first_line - 1 + min(error.lineno or 1, block.text.count("\n") + 1)
                if block.is_main and not block.is_cell:
                    raise
                parsed.append(error)
        for module in {block.module for block in self.blocks if client_calls.is_mentioned(block.text)}:
            own = [body for block, body in zip(self.blocks, parsed, strict=True) if block.module == module]
            bodies = [body for body in own if isinstance(body, list)]
            client_calls.remove(bodies, lambda statement: _bound(list(_run_at_once(statement))))
        return parsed

    @property
    def bodies(self) -> list[tuple[Block, list[ast.stmt] | SyntaxError]]:
        return list(zip(self.blocks, self._parsed, strict=True))

    @property
    def tree(self) -> ast.Module:
        """All the code that can be read, as if it were one module."""
        return ast.Module([each for body in self._parsed if isinstance(body, list) for each in body], [])

    def load(self) -> None:
        if len(self.blocks) == 1 and self._load_at_once(self.blocks[0]):
            return
        self._own_functions = {each.name for each in self.tree.body if isinstance(each, _DEFINITIONS)}
        for name in self.main_modules:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        try:
            for name in self._paths:
                importlib.import_module(name)
        finally:
            sys.meta_path.remove(self)

    def _load_at_once(self, block: Block) -> bool:
        """Most code is only imports and definitions, and then one step does for all."""
        if "." in block.module or _OTHER_STATEMENT.search(block.text):
            return False
        module = sys.modules[block.module] = ModuleType(block.module)
        module.__file__ = block.path
        with contextlib.suppress(Exception, SystemExit):
            exec(compile(block.text, FILENAME, "exec", dont_inherit=True), vars(module))
            return True
        return False

    def find_spec(self, name: str, path: Any = None, _target: object = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._paths)
        if name not in self._paths and (not is_package or PathFinder.find_spec(name, path)):
            return None
        spec = ModuleSpec(name, self, origin=self._paths.get(name))  # type: ignore[arg-type]
        spec.has_location = name in self._paths
        if is_package or (spec.origin or "").endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.abspath(name.replace(".", "/"))]
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name, flags = module.__name__, 0
        for block, body in self.bodies:
            if block.module != name:
                continue
            if isinstance(body, SyntaxError):
                names = [first or second for first, second in _BINDING.findall(block.text)]
                self._step({"line": block.first_line, "names": names[:50], "is_cell": block.is_cell}, body)
                continue
            for statement in chain.from_iterable(map(one_import_each, body)):
                self._run(statement, module, flags)
                if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                    flags = _LAZY_ANNOTATIONS if "annotations" in vars(module) else 0

    def _run(self, statement: ast.stmt, module: ModuleType, flags: int) -> None:
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if isinstance(statement, ast.Pass) or (is_text and module.__doc__):  # It would replace the docstring.
            return
        nodes = list(_run_at_once(statement))
        facts = {"line": statement.lineno, "names": list(dict.fromkeys(_bound(nodes)))[:50]}
        if not self._step(facts | {"is_essential": self._is_essential(statement, nodes)}, None):
            return
        try:
            _execute(statement, module, flags)
        except MemoryError:
            raise
        except BaseException as error:
            self._step(facts, error)

    def _step(self, facts: Message, error: BaseException | None) -> bool:
        self._steps_left -= 1
        return self._steps_left < 0 or self._tell(facts | {"names": [n[:80] for n in facts["names"]]}, error)

    def _is_essential(self, statement: ast.stmt, nodes: list[ast.AST]) -> bool:
        """An import, a definition, or an assignment with no loop and no call to the code's own functions."""
        if any(isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom)) for node in nodes):
            return not any(isinstance(node, _LOOPS) for node in nodes)
        return isinstance(statement, ast.Assign | ast.AnnAssign) and not any(
            isinstance(node, _LOOPS)
            or (isinstance(node, ast.Call) and getattr(node.func, "id", None) in self._own_functions)
            for node in nodes
        )


def one_import_each(statement: ast.stmt) -> Iterator[ast.stmt]:
    """So that an absent module costs only its own name."""
    if not isinstance(statement, ast.Import | ast.ImportFrom) or len(statement.names) == 1:
        yield statement
        return
    for name in statement.names:
        single = copy.copy(statement)
        single.names = [name]
        yield single


def _execute(statement: ast.stmt, module: ModuleType, flags: int) -> None:
    try:
        exec(compile(ast.Module([statement], []), FILENAME, "exec", flags, dont_inherit=True), vars(module))
    except NameError:
        if flags or not isinstance(statement, _DEFINITIONS):
            raise
        _execute(
            statement, module, _LAZY_ANNOTATIONS
        )  # Only a type hint may need an import that was skipped.


def _run_at_once(statement: ast.stmt) -> Iterator[ast.AST]:
    """Its nodes, but not those within the functions and classes that it defines."""
    nodes: list[ast.AST] = [statement]
    for node in nodes:
        yield node
        if not isinstance(node, (*_DEFINITIONS, ast.Lambda)):
            nodes += ast.iter_child_nodes(node)


def _bound(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, _DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
