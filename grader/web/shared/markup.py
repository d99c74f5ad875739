"""Authors' Markdown and anyone's code, as HTML that is safe to put in a page."""

import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from grader.engine.building.figures import read_figure
from grader.engine.building.problems import BrokenExercise
from grader.services.core.text import new_token
from grader.web.shared.charts.charts import figure_svg

# Colouring is slow pure Python, so longer code is shown plain.
MAX_COLOURED_CHARACTERS = 20_000

_MATHML_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow"),
    *("mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder"),
    "munderover",
}
_MATHML_ATTRIBUTES = {
    *("accent", "columnalign", "columnlines", "depth", "display", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathcolor", "mathsize", "mathvariant", "maxsize", "minsize"),
    *("movablelimits", "notation", "rowlines", "rspace", "scriptlevel", "stretchy", "voffset", "width"),
}
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | _MATHML_TAGS,
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        **dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES),
        **{tag: {"class"} for tag in ("code", "div", "span")},
    },
    # Wide maths, code and tables scroll, so the keyboard must be able to reach them.
    set_tag_attribute_values={tag: {"tabindex": "0"} for tag in ("div", "pre", "table")},
)
_FORMATTER = HtmlFormatter(nowrap=True)
_ESCAPED_REFERENCE = re.compile(r"&amp;(#x[0-9A-Fa-f]+;)")
_MINUS, _INFINITY, _OPENING = "&#x02212;", "&#x0221E;", "&#x00028;"
_BEFORE_A_SIGN = {_OPENING, "[", "&#x0002C;", "&#x0003D;", "&#x02248;"}  # ( [ , = and about equal


def _coloured(code: str, language: str) -> str:
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return escape(code)
    return str(highlight(code, lexer, _FORMATTER))


def _tighten(tree: Element) -> None:
    """Browsers space every operator as they do a plus: also a sign, infinity and the max of max(0, x)."""
    for parent in tree.iter():
        texts = ["", *(child.text or "" for child in parent), ""]
        for before, child, after in zip(texts, parent, texts[2:], strict=False):
            is_sign = child.text == _MINUS and before in _BEFORE_A_SIGN
            is_function = (child.text or "").isalpha() and after == _OPENING
            if child.tag == "mo" and (is_sign or is_function or child.text == _INFINITY):
                child.attrib.update(lspace="0", rspace="0")


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        tree = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
        _tighten(tree)
        serialised = tostring(tree, encoding="unicode")
    except Exception:  # Its errors share no base class, and bad input also raises built-in ones.
        return f'<code class="bad-maths">{escape(latex)}</code>'
    # The tree spells symbols as character references. The library's own serialiser unescapes
    # everything to restore them, which turns the `<` of \text{a < b} into markup.
    return _ESCAPED_REFERENCE.sub(r"&\1", serialised)


_MARKDOWN = (
    MarkdownIt("js-default", {"highlight": lambda code, language, _: str(_coloured(code, language))})
    # With digits allowed, "from $5 to $10" would be maths.
    .use(dollarmath_plugin, renderer=_maths, allow_labels=False, allow_digits=False, double_inline=True)
)


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """Cached by text, so each version of a statement is rendered once."""
    tokens = _MARKDOWN.parse(text)
    # The cleaner would strip our drawings, so a word that no author can guess holds each one's place.
    placeholder, figures = new_token(), []
    for token in tokens:
        if figure := _figure(token):
            figures.append(figure)
            token.type, token.content = "text", placeholder
        if token.tag == "h1":  # The page's title is its only first-level heading.
            token.tag = "h2"
        if style := token.attrs.pop("style", None):  # A table column's; the CSP forbids inline styles.
            token.attrs["align"] = str(style).removeprefix("text-align:")
    html = _CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
    html = re.sub(f"(?:{placeholder})+", r'<div class="figures">\g<0></div>', html)
    return Markup(re.sub(placeholder, lambda _: figures.pop(0), html))


@lru_cache(maxsize=1024)
def inline_markdown(text: str) -> Markup:
    """For a label, where paragraphs have no place."""
    return Markup(_CLEANER.clean(_MARKDOWN.renderInline(text)))


def _figure(token: Token) -> str | None:
    """A plot block that cannot be read is left to be shown as written."""
    if token.type != "fence" or token.info.strip() != "plot":
        return None
    try:
        return str(figure_svg(read_figure(token.content, "plot")))
    except BrokenExercise:
        return None


def python_lines(code: str) -> list[Markup]:
    """Coloured lines, numbered as Python numbers them."""
    language = "python" if len(code) <= MAX_COLOURED_CHARACTERS else "text"
    return [Markup(line) for line in _coloured(code, language).removesuffix("\n").split("\n")]
