"""Reads an author's Python without running it."""

import ast
import builtins
import symtable
import warnings
from collections.abc import Collection, Container
from types import ModuleType

from grader.engine.hand_in import magics
from grader.engine.model.tidying import tidy
from grader.engine.sandbox.protocol import ALWAYS_DEFINED, MODULE


class BadSnippet(Exception):
    """The text completes a sentence that starts with the snippet's key."""


def _parse(code: str) -> tuple[ast.Module, symtable.SymbolTable]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code), symtable.symtable(code, "<snippet>", "exec")
    except SyntaxError as error:
        raise BadSnippet(f"is not valid Python: {error.msg}, on its line {error.lineno}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise BadSnippet("is not valid Python, or is nested too deeply.") from None


def clean_snippet(code: str, must_end_in_value: bool) -> str:
    code = tidy(code).strip()
    body = _parse(code)[0].body
    if must_end_in_value and not (body and isinstance(body[-1], ast.Expr)):
        raise BadSnippet("must end in an expression.")
    return code


def _symbols(module: str) -> list[symtable.Symbol]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return symtable.symtable(magics.parse(module, "<snippet>")[1], "<snippet>", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def defined_names(module: str) -> set[str]:
    """Empty for a module that cannot be parsed, which running it reports better."""
    return {s.get_name() for s in _symbols(module) if s.is_assigned() or s.is_imported()}


def with_imports(code: str, source: str, known: Container[str]) -> str:
    """The code, after the imports in `source` of the names that it uses and that are not `known`."""
    wanted = {name for name in used_names(code) if name not in known}
    imports = [
        ast.unparse(each) for each in ast.parse(source).body if isinstance(each, ast.Import | ast.ImportFrom)
    ]
    return "\n".join([*(each for each in imports if imported_names(each) & wanted), code])


def imported_names(module: str) -> set[str]:
    return {symbol.get_name() for symbol in _symbols(module) if symbol.is_imported()}


def used_names(call: str) -> set[str]:
    """The names that it reads from its top level, whether or not it also binds them."""
    tables, used = [_parse(call)[1]], set()
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return used


def students_names(call: str, inputs: set[str], authors_names: set[str]) -> set[str]:
    """The names in `call` that a submission has to define."""
    provided = inputs | defined_names(call) | set(ALWAYS_DEFINED) | (set(vars(builtins)) - authors_names)
    return used_names(call) - provided


def library_names(call: str, inputs: Collection[str] = ()) -> set[str]:
    """Those of its imported members that must exist in a library."""
    for node in ast.walk(_parse(call)[0]):
        match node:
            case ast.Try() | ast.Name("hasattr" | "getattr") | ast.Attribute(_, "__version__"):
                return set()  # It may allow for a name that is missing.
    return {name for name in imported_members(call, inputs) if name.partition(".")[0] != MODULE}


def imported_members(call: str, inputs: Collection[str] = ()) -> set[str]:
    """The full names of what it takes from modules, such as numpy.linalg.norm."""
    nodes = list(ast.walk(_parse(call)[0]))
    modules = {
        name: value.__name__ for name, value in ALWAYS_DEFINED.items() if isinstance(value, ModuleType)
    }
    found, assigned, variables = set(), set(), {*inputs}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                variables.add(name)
            case ast.Attribute(_, name, ast.Store()):
                assigned.add(name)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                first = alias.name.partition(".")[0]
                modules[alias.asname or first] = first if "." in alias.name and not alias.asname else full
                found.add(full)
    for node in nodes:
        if isinstance(node, ast.Attribute) and node.attr not in assigned:
            first, *rest = ast.unparse(node).split(".")
            if first in modules.keys() - variables and all(map(str.isidentifier, rest)):
                found.add(".".join([modules[first], *rest]))
    return {name for name in found if not name.endswith("*")}


def docstring_of(module: str) -> str:
    return " ".join((ast.get_docstring(_parse(module)[0]) or "").split())
