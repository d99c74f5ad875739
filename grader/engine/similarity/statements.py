"""Splits code into statements, and gives each a shape without names, comments or layout.

One regular expression does it, so the time is linear and a syntax error spoils only its own statement.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
          \n[ \t]*+(?:[%!][A-Za-z%][^\n]*)?
        | \#[^\n]*
        | [rRbBfFuU]{0,2}(?:
              '''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?
            | \"\"\"(?:[^"\\]++|\\.?|"(?!""))*+(?:\"\"\")?
            | '(?:[^'\\\n]++|\\.?)*+'?
            | "(?:[^"\\\n]++|\\.?)*+"? )
        | \.?\d[\d_]*+\.?\d*+(?:[eE][-+]?\d++)?
        | (?:self\.)?\w++
        | \.[ \t]*+\w++
        | [-+*/%@&|^<>=!:]=
        | \\\n
        | \S """,
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(keyword.kwlist)
_BUILTINS = frozenset(vars(builtins))
_HEADS = frozenset(["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"])
# No bracket can hold these, so one that is still open was never closed.
_ONLY_AT_THE_START = frozenset(["def", "class", "return", "import", "while", "elif", "try", "with", "raise"])
_SET_BY_THE_TASK = frozenset(["def", "class", "import", "from", "pass", "global", "nonlocal"])
_ASSIGNS = frozenset(["=", *(f"{operator}=" for operator in "-+*/%@&|^")])
_OPENING, _CLOSING, _LAYOUT = frozenset("([{"), frozenset(")]}"), frozenset("(),")
_KEY = re.compile(r"""[rRbBuU]?['"]+([^\s'"]{0,40})['"]+""")  # such as a column's name, but not a message


class Shape(NamedTuple):
    key: int  # equal for statements that differ only in names and layout, within one process
    size: int  # in tokens; 0 for a statement that says nothing of its author
    reads: tuple[str, ...]
    binds: tuple[str, ...]


class Statement(NamedTuple):
    first: int  # line
    last: int
    indent: int
    shape: Shape


def statements(text: str) -> Iterator[Statement]:
    tokens: list[str] = []
    line = first = last = depth = indent = margin = 0
    for token in _TOKEN.findall(f"\n{text}\n"):
        start = token[0]
        if start == "\n":
            line, margin = line + 1, len(token)
            if depth or not tokens:
                continue
        elif start == "#":
            continue
        elif start == "\\":
            line += token.count("\n")
            continue
        elif depth or not (token == ";" or (token == ":" and tokens and tokens[0] in _HEADS)):
            if depth and token in _ONLY_AT_THE_START:
                yield Statement(first, last, indent, _shape(tuple(tokens)))
                tokens, depth = [], 0
            if not tokens:
                first, indent = line, margin
            tokens.append(token)
            if start in _OPENING:
                depth += 1
            elif start in _CLOSING:
                depth -= bool(depth)
            elif len(token) > 3:
                line += token.count("\n")
            last = line
            continue
        if tokens:
            yield Statement(first, last, indent, _shape(tuple(tokens)))
            tokens = []
        margin += token == ":"  # A body on its head's line is still within it.
    if tokens:
        yield Statement(first, last, indent, _shape(tuple(tokens)))


def _shape(tokens: tuple[str, ...]) -> Shape:
    return _remembered_shape(tokens) if len(tokens) < 60 else _shape_of(tokens)


def _shape_of(tokens: tuple[str, ...]) -> Shape:
    """A name becomes its number within the statement, so `a * a` differs from `a * b`."""
    names: dict[str, int] = {}
    parts: list[object] = []
    binds: list[str] = []
    assigned: list[str] = []
    depth, is_target = 0, False
    for token, following in zip(tokens, (*tokens[1:], ""), strict=True):
        start = token[0]
        depth += (start in _OPENING) - (start in _CLOSING)
        if token in _LAYOUT:
            continue
        if token[-1] in "'\"":
            parts.append(f"'{key[1]}" if (key := _KEY.fullmatch(token)) else "'")
        elif token in _KEYWORDS:
            is_target = token == "as" or (token == "for" and not depth)
            parts.append(token)
        elif start.isalpha() or start == "_":
            if (following == "(" and token in _BUILTINS) or (following == "=" and depth):
                parts.append(token)
                continue
            parts.append(names.setdefault(token, len(names)))
            if is_target or not depth:
                (binds if is_target else assigned).append(token)
        elif start.isdigit():
            parts.append(token.rstrip("0").rstrip(".") if "." in token else token)
        else:
            if token in _ASSIGNS and not depth:
                binds += assigned
                assigned = []
            parts.append(token)
    if tokens[0] in _SET_BY_THE_TASK:
        return Shape(hash(tokens[0]), 0, (), tuple(names))
    is_comment = len(parts) == 1 and tokens[0][-1] in "'\""
    is_plain_assignment = "=" in parts[:2] and 0 not in parts[1:]
    reads = ("", *list(names)[1:]) if is_plain_assignment else tuple(names)
    return Shape(hash(tuple(parts)), 0 if is_comment else len(parts), reads, tuple(binds))


_remembered_shape = lru_cache(50_000)(_shape_of)  # A class's statements repeat, the starter's above all.
