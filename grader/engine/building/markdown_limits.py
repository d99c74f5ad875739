"""The Markdown parser, with a plugin that keeps the work and the output in proportion to the text."""

from bisect import bisect_left
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_block_dollar

from grader.engine.building.figures import MAX_MARKDOWN_LENGTH

_MAX_NESTING = 30  # Each unclosed bracket is scanned this many times. A level of a list takes two.
_TOKENS_A_CHARACTER, _LINK_CHARACTERS_A_CHARACTER, _ALLOWANCE = 2, 20, 1000
_math_block = math_block_dollar(allow_labels=False, allow_blank_lines=True)


class TooCostly(Exception):
    """The text is to be shown as it was written."""


def limited_parser(options: dict[str, Any] | None = None, **maths: Any) -> MarkdownIt:
    # With digits allowed, "from $5 to $10" would be maths.
    rules = {"allow_labels": False, "allow_digits": False, "double_inline": True}
    return MarkdownIt("js-default", options).use(dollarmath_plugin, **rules, **maths).use(limits_plugin)


def limits_plugin(parser: MarkdownIt) -> None:
    """Use it after `dollarmath_plugin`."""
    parser.options["maxNesting"] = _MAX_NESTING
    parser.core.ruler.before("normalize", "limit_blocks", _limit_blocks)
    parser.core.ruler.push("limit_links", _limit_links)
    parser.block.ruler.at("math_block", _closed_math_block)


class _LimitedTokens(list[Token]):
    """A table fills out its short rows, so a few lines can stand for very many cells."""

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def append(self, token: Token) -> None:
        # Past its deepest level, the parser would silently drop the rest of the text.
        if len(self) >= self._limit or token.level + token.nesting >= _MAX_NESTING:
            raise TooCostly
        super().append(token)


def _limit_blocks(state: StateCore) -> None:
    if len(state.src) > MAX_MARKDOWN_LENGTH:
        raise TooCostly
    state.tokens = _LimitedTokens(_TOKENS_A_CHARACTER * len(state.src) + _ALLOWANCE)


def _limit_links(state: StateCore) -> None:
    """Each use of a reference repeats its address and title."""
    children = (child for token in state.tokens for child in token.children or ())
    written = sum(len(str(value)) for child in children for value in child.attrs.values())
    if written > _LINK_CHARACTERS_A_CHARACTER * (len(state.src) + _ALLOWANCE):
        raise TooCostly


def _closed_math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The library's rule would search the rest of the text again for each `$$` that is never closed."""
    if (closers := state.env.get("math_closers")) is None:
        lines = enumerate(state.src.split("\n"))
        closers = state.env["math_closers"] = [n for n, line in lines if line.rstrip().endswith("$$")]
    is_closed = bisect_left(closers, start) < bisect_left(closers, end)
    return is_closed and _math_block(state, start, end, silent)
