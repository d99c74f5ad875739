"""Reading JSON that others wrote.

A value of two bytes takes a hundred in memory, and a thousand as a validation error, which also holds a copy
of every key above it. So a limit on bytes is not enough, and the text is measured before it is parsed.
"""

import json
import re
from typing import Any

MAX_KEY_LENGTH = 2000  # as it is written. A file's path of 255 bytes fits even if all of it is escaped.
MAX_DEPTH = 100
# A string, which is a key if a colon follows, or punctuation.
_PART = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+"?)\s*+(?P<colon>:)?|[,\[\]{}]', re.DOTALL)


class JsonTooLarge(ValueError):
    """Its text completes "The JSON ..."."""


def parse_json(data: bytes, max_values: int) -> Any:
    """Raises ValueError if it is not JSON."""
    text = data.decode(json.detect_encoding(data), "surrogatepass")
    _measure(text, max_values)
    return json.loads(text)


def _measure(text: str, max_values: int) -> None:
    values = depth = 0
    for parts, part in enumerate(_PART.finditer(text)):
        if not part.lastgroup:
            values += part[0] in ",[{"
            depth += (part[0] in "[{") - (part[0] in "]}")
        if depth > MAX_DEPTH:
            raise ValueError("it is nested too deeply")
        if values > max_values:
            raise JsonTooLarge(f"has more than {max_values:,} values")
        if part.lastgroup == "colon" and part.end("string") - part.start() - 2 > MAX_KEY_LENGTH:
            raise JsonTooLarge(f"has a key of more than {MAX_KEY_LENGTH:,} characters")
        if parts > 4 * values:  # It is malformed by here, so the parser will go no further.
            return
