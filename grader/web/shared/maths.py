"""LaTeX as MathML, which the caller must still clean."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import escape

MAX_FORMULA_LENGTH = 10_000  # The converter takes time with the square of this, if braces are not closed.
DEFINES_MACROS = re.compile(r"\\(newcommand|newenvironment|def|DeclareMathOperator)(?![a-zA-Z])")
_MAX_MACRO_ARGUMENTS = 50  # Each copies its argument in a single step.
_MAX_MACRO_STEPS, _STEPS_A_CHARACTER = 200_000, 200
_ESCAPED_REFERENCE = re.compile(r"&amp;(#x[0-9A-Fa-f]+;)")
_MINUS, _INFINITY, _OPENING = "&#x02212;", "&#x0221E;", "&#x00028;"
_BEFORE_A_SIGN = {_OPENING, "[", "&#x0002C;", "&#x0003D;", "&#x02248;"}  # ( [ , = and about equal


def maths(latex: str, options: dict[str, Any]) -> str:
    try:
        tree = _convert(latex, "block" if options["display_mode"] else "inline")
        _tighten(tree)
        serialised = tostring(tree, encoding="unicode")
    except Exception:  # Its errors share no base class, and bad input also raises built-in ones.
        return f'<code class="bad-maths">{escape(latex)}</code>'
    # The tree spells symbols as character references. The library's own serialiser unescapes
    # everything to restore them, which turns the `<` of \text{a < b} into markup.
    return _ESCAPED_REFERENCE.sub(r"&\1", serialised)


def _convert(latex: str, display: str) -> Element:
    """Macros that use each other can make a short formula of any size, so their expansion is limited."""
    has_macros = DEFINES_MACROS.search(latex)
    if len(latex) > MAX_FORMULA_LENGTH or (has_macros and latex.count("#") > _MAX_MACRO_ARGUMENTS):
        raise OverflowError
    steps = min(_STEPS_A_CHARACTER * len(latex), _MAX_MACRO_STEPS)
    with _limit_steps(steps) if has_macros else nullcontext():
        return convert_to_element(latex, display=display)


@contextmanager
def _limit_steps(limit: int) -> Iterator[None]:
    """Counts this thread's calls and returns. Unlike time, that does not depend on the machine's load."""
    steps = count()

    def step(*_: object) -> None:
        if next(steps) > limit:
            raise OverflowError

    sys.setprofile(step)
    try:
        yield
    finally:
        sys.setprofile(None)


def _tighten(tree: Element) -> None:
    """Browsers space every operator as they do a plus: also a sign, infinity and the max of max(0, x)."""
    for parent in tree.iter():
        texts = ["", *(child.text or "" for child in parent), ""]
        for before, child, after in zip(texts, parent, texts[2:], strict=False):
            is_sign = child.text == _MINUS and before in _BEFORE_A_SIGN
            is_function = (child.text or "").isalpha() and after == _OPENING
            if child.tag == "mo" and (is_sign or is_function or child.text == _INFINITY):
                child.attrib.update(lspace="0", rspace="0")
