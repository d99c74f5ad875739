"""A digest that is equal for code which differs only in names, comments and layout."""

import ast
import builtins
import hashlib
from collections import defaultdict
from collections.abc import Iterable

from grader.engine.hand_in import magics
from grader.engine.hand_in.listing import Listing
from grader.engine.similarity.renaming import DEFINITIONS, Renamer, bound_by

_MOST_PARSED = 500_000  # characters, since each magic or shell line means parsing its block again
_READ_NAMES_AS_TEXT = {"eval", "exec", "locals", "globals", "vars"}
_TOO_ODD = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError)


def digest(listing: Listing, definitions: Iterable[str] | None = None, *, keep: Iterable[str] = ()) -> str:
    """Of the whole listing, or of `definitions` and the top-level code that they depend on.

    `keep` holds the names that count as written, such as `BuiltExercise.names`. So do `definitions`.
    The code is never run. What cannot be parsed counts letter by letter.
    """
    wanted = None if definitions is None else {name.rpartition(".")[2] for name in definitions}
    kept = {name.rpartition(".")[2] for name in keep} | (wanted or set())
    statements, unparsed = _parse(listing)
    if wanted is not None:
        needed = _needed(list(statements), wanted, len(listing.paths) > 1)
        statements = {statement: path for statement, path in statements.items() if statement in needed}
        unparsed = [text for text in unparsed if any(name in text for name in wanted)]
    try:
        text = repr((_dumped(statements, kept), unparsed))
    except _TOO_ODD:
        text = listing.text
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _parse(listing: Listing) -> tuple[dict[ast.stmt, str], list[str]]:
    """The top-level statements, each with its file if there are several, and the blocks with errors."""
    statements: dict[ast.stmt, str] = {}
    unparsed, tries = [], max(2, _MOST_PARSED // (len(listing.text) + 1))
    for block in listing.blocks:
        try:
            module, _ = magics.parse(block.text, block.path, block.cell is not None, tries)
        except _TOO_ODD:
            unparsed.append(block.text.strip())
            continue
        path = block.path if len(listing.paths) > 1 else ""
        statements |= {each: path for each in module.body if not isinstance(each, ast.Pass)}
    return statements, unparsed


def _needed(statements: list[ast.stmt], wanted: set[str], has_modules: bool) -> set[ast.stmt]:
    mentions = {statement: _mentioned(statement, has_modules) for statement in statements}
    affecting = defaultdict(list)
    variables = bound_by(
        s for s in statements if not isinstance(s, (*DEFINITIONS, ast.Import, ast.ImportFrom))
    )
    for statement in statements:
        names = bound_by([statement])
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names |= {alias.name.partition(".")[0] for alias in statement.names if not alias.asname}
        elif not isinstance(statement, DEFINITIONS) and not _only_shows(statement):
            names |= mentions[statement] & variables  # It may change them in place.
        for name in names:
            affecting[name].append(statement)
    needed, unread = set(), [*wanted, "*"]
    while unread:
        for statement in affecting.pop(unread.pop(), ()):
            if statement not in needed:
                needed.add(statement)
                unread += mentions[statement]
    return needed


def _mentioned(statement: ast.stmt, has_modules: bool) -> set[str]:
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | _across_modules(nodes) if has_modules else names


def _across_modules(nodes: list[ast.AST]) -> set[str]:
    """The names by which one file may reach into another."""
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return attributes | {node.name for node in nodes if isinstance(node, ast.alias)}


def _only_shows(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Expr(ast.Name() | ast.Call(ast.Name("print" | "display"))):
            return True
    return False


def _dumped(statements: dict[ast.stmt, str], kept: set[str]) -> list[tuple[str, str]]:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    if used & _READ_NAMES_AS_TEXT:
        kept = kept | used
    kept = kept | {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}
    kept |= {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    top_level = bound_by(statements) - set(vars(builtins))
    if any(statements.values()):
        top_level -= _across_modules(nodes)
    renamer = Renamer(top_level, kept)
    return [
        (path, ast.dump(new)) for statement, path in statements.items() if (new := renamer.visit(statement))
    ]
