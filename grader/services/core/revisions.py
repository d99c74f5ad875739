"""An edit names the revision that it builds on. If that is out of date, it is refused with both sides."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

from grader.services.core.errors import Conflict
from grader.services.core.text import digest

NOTHING = "none"  # the revision of what does not exist yet
# Matching takes time with the square of the lines, or worse.
_MAX_MATCHED_LINES = 1000


@dataclass(frozen=True)
class Difference:
    """One setting or file, as it is stored and as the edit has it. None is a side that lacks it."""

    name: str
    theirs: str | None
    yours: str | None

    @property
    def diff(self) -> str:
        """The lines that differ, marked - for theirs and + for yours, with a line of context."""
        old, new = (self.theirs or "").splitlines(), (self.yours or "").splitlines()
        if old == new:
            return " (The text is the same. The file is empty, or is saved in another way.)"
        start = max(0, _shared(old, new) - 1)
        end = max(0, _shared(old[start:][::-1], new[start:][::-1]) - 1)
        old, new = old[start : len(old) - end], new[start : len(new) - end]
        if max(len(old), len(new)) > _MAX_MATCHED_LINES:
            return "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
        lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
        return "\n".join(" \u2026" if line.startswith("@@") else line for line in lines)


class EditConflict(Conflict):
    """To replace the other side, send the edit again with this `revision`."""

    def __init__(self, message: str, revision: str, differences: list[Difference]) -> None:
        super().__init__(message)
        self.revision, self.differences = revision, differences


def revision_of(value: object) -> str:
    """For a value whose `repr` says all that an edit could change."""
    return NOTHING if value is None else digest(repr(value))


def compare(theirs: Mapping[str, str | None], yours: Mapping[str, str | None]) -> list[Difference]:
    return [
        Difference(name, theirs.get(name), yours.get(name))
        for name in {**theirs, **yours}
        if theirs.get(name) != yours.get(name)
    ]


def require_revision(
    sent: str | None,
    current: str,
    what: str,
    theirs: Mapping[str, str | None],
    yours: Mapping[str, str | None],
) -> None:
    """Call it under the edit's lock, with both sides in words. A caller that names no revision passes."""
    if sent not in (None, current):
        message = f"Someone changed {what} after you opened it, so nothing was saved."
        raise EditConflict(message, current, compare(theirs, yours))


def _shared(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
