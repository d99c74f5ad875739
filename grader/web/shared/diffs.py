"""What changed from one attempt to the next."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from markupsafe import Markup

from grader.web.shared.markup import python_lines

# Matching takes time with the square of the lines, or worse.
MAX_COMPARED_LINES = 1000


@dataclass(frozen=True)
class DiffLine:
    change: Literal["kept", "removed", "added"]
    number: int  # in the newer code, unless it was removed
    code: Markup


def compare(older: str, newer: str) -> list[DiffLine] | None:
    """None if either is too long."""
    before, after = (_lines(source) for source in (older, newer))
    if max(len(before), len(after)) > MAX_COMPARED_LINES:
        return None
    shown_before, shown_after = python_lines("\n".join(before) + "\n"), python_lines("\n".join(after) + "\n")
    lines = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            lines += [DiffLine("removed", index + 1, shown_before[index]) for index in range(start, end)]
        lines += [
            DiffLine("kept" if tag == "equal" else "added", index + 1, shown_after[index])
            for index in range(new_start, new_end)
        ]
    return lines


def _lines(source: str) -> list[str]:
    return source.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
