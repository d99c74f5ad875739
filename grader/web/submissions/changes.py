"""What changed from one hand-in to another, file by file and cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest

from grader.engine.hand_in.answers import written_texts
from grader.engine.hand_in.files import HandIn, module_name
from grader.engine.hand_in.outlines import Outline, outline
from grader.engine.model.report import Place
from grader.web.shared.diffs import MAX_COMPARED_LINES, DiffLine, compare

_MAX_LINES = 10 * MAX_COMPARED_LINES  # on one page
_TOO_LONG = f"Code of more than {MAX_COMPARED_LINES:,} lines is not compared."


@dataclass(frozen=True)
class Change:
    label: str
    lines: list[DiffLine] | None
    note: str = ""  # in place of the lines


def changes(older: HandIn, newer: HandIn) -> list[Change]:
    """Files and cells that are the same in both are left out."""
    before, after = outline(older), outline(newer)
    if is_single := len(before) == len(after) == 1:
        pairs: list[tuple[Outline | None, Outline | None]] = [(before[0], after[0])]
    else:
        old, new = ({module_name(file.path): file for file in files} for files in (before, after))
        pairs = [(old.get(name), new.get(name)) for name in new | old]
    found, room = [], _MAX_LINES
    for was, now in pairs:
        path = None if is_single else next(file.path for file in (now, was) if file)
        for cell, old_text, new_text in _changed_cells(was, now):
            room -= old_text.count("\n") + new_text.count("\n")
            lines = _lines(old_text, new_text) if room >= 0 else None
            label = Place(path=path, cell=cell).label + ("" if new_text or not cell else ", removed")
            found.append(Change(label, lines, "" if lines else _TOO_LONG))
        if was and now and was.rest and now.rest and was.rest != now.rest:
            found.append(Change(path or "", None, "The notebooks also differ outside their code."))
    found = [replace(each, label=each.label.replace("cell", "Cell", is_single)) for each in found]
    return [*found, *_changed_answers(written_texts(older), written_texts(newer))]


def _changed_answers(before: dict[str, str], after: dict[str, str]) -> Iterator[Change]:
    for part in after | before:
        if (old := before.get(part, "")) != (new := after.get(part, "")):
            lines = _lines(old, new)
            yield Change(f"Answer to {part}", lines, "" if lines else _TOO_LONG)


def _changed_cells(older: Outline | None, newer: Outline | None) -> Iterator[tuple[int | None, str, str]]:
    """A cell has its number in the newer notebook, unless it was removed."""
    before, after = _cells(older), _cells(newer)
    matcher = SequenceMatcher(None, [text for _, text in before], [text for _, text in after])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for old, new in zip_longest(before[start:end], after[new_start:new_end], fillvalue=(None, "")):
            if old[1] != new[1]:
                yield new[0] if new[1] else old[0], old[1], new[1]


def _cells(file: Outline | None) -> list[tuple[int | None, str]]:
    texts = enumerate(file.texts, 1) if file else ()
    is_notebook = file and file.rest
    return [(number if is_notebook else None, text.removesuffix("\n")) for number, text in texts if text]


def _lines(old: str, new: str) -> list[DiffLine] | None:
    """No text at all is not one empty line."""
    if (lines := compare(old, new)) and not (old and new):
        return [line for line in lines if line.change != ("removed" if new else "added")]
    return lines
