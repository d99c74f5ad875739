"""A digest that is equal for code which differs only in names and layout.

Comments and docstrings count, since a marker reads them and students explain themselves there.
"""

import ast
import builtins
import hashlib
import io
import tokenize
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.engine.hand_in import magics
from grader.engine.hand_in.listing import Listing
from grader.engine.similarity.renaming import DEFINITIONS, Renamer, bound_by

_MOST_PARSED = 500_000  # characters, since each magic or shell line means parsing its block again
_READ_NAMES_AS_TEXT = {"eval", "exec", "locals", "globals", "vars"}
_TOO_ODD = (SyntaxError, ValueError, RecursionError, MemoryError, SystemError, tokenize.TokenError)


class _Comment(NamedTuple):
    text: str
    beside: list[ast.stmt]  # the top-level statement that it is in, or the two that it is between


def digest(listing: Listing, definitions: Iterable[str] | None = None, *, keep: Iterable[str] = ()) -> str:
    """Of the whole listing, or of `definitions` and the top-level code that they depend on.

    `keep` holds the names that count as written, such as `BuiltExercise.names`. So do `definitions`.
    The code is never run. What cannot be parsed counts letter by letter.
    """
    wanted = None if definitions is None else {name.rpartition(".")[2] for name in definitions}
    kept = {name.rpartition(".")[2] for name in keep} | (wanted or set())
    statements, comments, unparsed = _parse(listing)
    if wanted is not None:
        needed = _needed(list(statements), wanted, len(listing.paths) > 1)
        statements = {statement: path for statement, path in statements.items() if statement in needed}
        unparsed = [text for text in unparsed if any(name in text for name in wanted)]
        # One beside an import is the file's heading, and is about no one definition.
        own = {each for each in needed if not isinstance(each, ast.Import | ast.ImportFrom)}
        comments = [comment for comment in comments if own.intersection(comment.beside)]
    words = [word for comment in comments for word in comment.text.split()]
    try:
        text = repr((_dumped(statements, kept), words, unparsed))
    except _TOO_ODD:
        text = listing.text
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _parse(listing: Listing) -> tuple[dict[ast.stmt, str], list[_Comment], list[str]]:
    """The top-level statements, each with its file if there are several, the comments, and faulty blocks."""
    statements: dict[ast.stmt, str] = {}
    comments: list[_Comment] = []
    unparsed, tries = [], max(2, _MOST_PARSED // (len(listing.text) + 1))
    for block in listing.blocks:
        try:
            module, parsed = magics.parse(block.text, block.path, block.cell is not None, tries)
            comments += _comments(module.body, parsed)
        except _TOO_ODD:
            unparsed.append(block.text.strip())
            continue
        path = block.path if len(listing.paths) > 1 else ""
        statements |= {each: path for each in module.body if not isinstance(each, ast.Pass)}
    return statements, comments, unparsed


def _comments(body: list[ast.stmt], text: str) -> Iterator[_Comment]:
    ends = [each.end_lineno or each.lineno for each in body]
    for token in tokenize.generate_tokens(io.StringIO(text).readline) if "#" in text else ():
        if token.type == tokenize.COMMENT:
            place = bisect_left(ends, line := token.start[0])
            is_inside = place < len(body) and body[place].lineno <= line
            yield _Comment(token.string.lstrip("#"), body[max(0, place - (not is_inside)) : place + 1])
    for statement in body if '"' in text or "'" in text else ():
        for node in ast.walk(statement):
            match node:
                case ast.Expr(ast.Constant(str(docstring))):
                    yield _Comment(docstring, [statement])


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
