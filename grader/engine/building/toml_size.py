"""Measures TOML before it is parsed, since a short text can cost a parser or a validator very much."""

import re

MAX_TOML_ITEMS = 50_000  # The most cases, with every key set, have about half as many.
MAX_KEY_PARTS = 20  # Parsers take time and memory with the square of this.

_PART = re.compile(
    r"""  \#[^\n]*
        | '''(?:[^']++|'(?!''))*+'{0,5}
        | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+"{0,5}
        | '[^'\n]*+'?
        | "(?:[^"\\\n]++|\\.)*+"?
        | (?P<dot>\.)
        | (?P<item>[=,{]|\[\[?)
        | (?P<line>\n\s*+)""",
    re.VERBOSE | re.DOTALL,
)


def toml_excess(text: str) -> str | None:
    """A sentence on the limit that it is over, if any."""
    items = dots = 0
    for part in _PART.finditer(text):
        if not part.lastgroup:
            continue
        items += part.lastgroup != "line"
        dots = dots + 1 if part.lastgroup == "dot" else 0
        if items > MAX_TOML_ITEMS:
            return f"It has too many keys and values. The limit is about {MAX_TOML_ITEMS:,}."
        if dots >= MAX_KEY_PARTS:
            return f"It has a key of more than {MAX_KEY_PARTS} parts, or text that lacks its quotes."
    return None
