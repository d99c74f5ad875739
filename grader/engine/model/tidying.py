"""Undoes what copying and saving do to code. Every line keeps its number."""

import re

# Each form also ends at the end of its line or of the text, so an unclosed quote is scanned once.
_STRING_OR_COMMENT = re.compile(
    r"""( \#[^\n]*
        | '''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?
        | \"\"\"(?:[^"\\]++|\\.?|"(?!""))*+(?:\"\"\")?
        | '(?:[^'\\\n]++|\\.?)*+'?
        | "(?:[^"\\\n]++|\\.?)*+"? )""",
    re.VERBOSE | re.DOTALL,
)
_ODD_SPACES = [0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000]
_ZERO_WIDTH = [0xAD, *range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, 0xFEFF]
_INVISIBLE = dict.fromkeys(_ODD_SPACES, " ") | dict.fromkeys(_ZERO_WIDTH, "")
_STARTS_AT_THE_EDGE = re.compile(r"\n*\w")
_OPENING_FENCE = re.compile(r"(`{3,}|~{3,})\s*[\w+-]*")


def tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        parts = _STRING_OR_COMMENT.split(text)
        parts[::2] = [code.translate(_INVISIBLE) for code in parts[::2]]
        text = "".join(parts)
    return _without_margin(_without_fence(text))


def _without_fence(text: str) -> str:
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    fence = _OPENING_FENCE.fullmatch(lines[filled[0]].strip()) if filled else None
    if not fence:
        return text
    lines[filled[0]] = ""
    if lines[filled[-1]].strip().startswith(fence[1][:3]):
        lines[filled[-1]] = ""
    return "\n".join(lines)


def _without_margin(text: str) -> str:
    """Comments, and lines within long strings or brackets, may start anywhere, so they set no margin."""
    if _STARTS_AT_THE_EDGE.match(text):
        return text
    bare = _STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else "''", text)
    code, depth = [], 0
    for line in bare.split("\n"):
        if line.strip() and depth <= 0:
            code.append(line)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    margin = code[0][: len(code[0]) - len(code[0].lstrip(" \t"))] if code else ""
    if not margin or not all(line.startswith(margin) for line in code):
        return text
    return "\n".join(line.removeprefix(margin) for line in text.split("\n"))
