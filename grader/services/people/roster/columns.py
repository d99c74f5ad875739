"""Finding a roster's headings, and what each column holds."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from grader.services.core.errors import Invalid
from grader.services.core.text import EMAIL
from grader.services.people.roster.tables import Row, Table

ColumnKind = Literal[
    "external_id", "name", "first_name", "last_name", "email", "login", "section", "canvas_id", "role"
]
SourceLms = Literal["Canvas", "Moodle", "Blackboard", "Brightspace"]

LABELS: dict[ColumnKind, str] = {
    "external_id": "student id",
    "name": "name",
    "first_name": "first name",
    "last_name": "last name",
    "email": "email",
    "login": "login",
    "section": "section",
    "canvas_id": "Canvas id",
    "role": "role",
}
IDENTIFYING: tuple[ColumnKind, ...] = ("external_id", "canvas_id", "email", "login")
_TOP_ROWS = 35  # in which the headings are looked for

# As `_key` spells them. Of two headings with one meaning, the one listed first is taken.
_HEADINGS: dict[ColumnKind, str] = {
    "external_id": "sisuserid orgdefinedid studentid idnumber externalid studentnumber studentno sisid "
    "studentidnumber matriculationnumber id",
    "name": "name fullname studentname displayname student",
    "first_name": "firstname givenname givennames forename first",
    "last_name": "lastname surname familyname last",
    "email": "email emailaddress studentemail mail",
    "login": "sisloginid username login loginid netid userid",
    "section": "section sections group groups",
    "canvas_id": "canvasid canvasuserid",
    "role": "role",
}
_KNOWN = {
    key: (meaning, rank) for meaning, keys in _HEADINGS.items() for rank, key in enumerate(keys.split())
}
_SIGNS: dict[SourceLms, set[str]] = {
    "Canvas": {"sisloginid", "id"},
    "Moodle": {"idnumber", "emailaddress"},
    "Blackboard": {"username", "lastaccess"},
    "Brightspace": {"endoflineindicator"},
}


@dataclass(frozen=True)
class RosterColumn:
    number: int  # from 1
    heading: str
    example: str
    meaning: ColumnKind | None


@dataclass(frozen=True)
class RosterLayout:
    table: Table
    headings: Row  # number 0 if the file has none
    source: SourceLms | None
    columns: tuple[RosterColumn, ...]
    other_sheets: tuple[str, ...] = ()  # that look like rosters too

    @property
    def places(self) -> dict[ColumnKind, int]:
        return {column.meaning: column.number - 1 for column in self.columns if column.meaning}


def find_layout(tables: list[Table], chosen: Mapping[int, ColumnKind | None]) -> RosterLayout:
    """`chosen` says what columns hold, by their numbers, in place of what their headings suggest."""
    tops = [(table, _top(table)) for table in tables]
    found = [layout for table, top in tops if (layout := _layout(table, top))]
    if not found:
        raise _no_headings(tables)
    if found[0].table.sheet is None:
        best = max(found, key=lambda layout: (len(layout.places), len(layout.columns)))
    else:
        best = replace(found[0], other_sheets=tuple(other.table.sheet or "" for other in found[1:]))
    if unknown := set(chosen) - {column.number for column in best.columns}:
        raise Invalid("columns", f"The file has no column {min(unknown)}.")
    columns = [replace(column, meaning=chosen.get(column.number, column.meaning)) for column in best.columns]
    _check(columns)
    return replace(best, columns=tuple(columns))


def _top(table: Table) -> list[Row]:
    rows: list[Row] = []
    with suppress(Invalid):  # The wrong delimiter breaks quoting. The right one reports it when read in full.
        rows.extend(islice(table.rows(), _TOP_ROWS))
    return rows


def _no_headings(tables: list[Table]) -> Invalid:
    first = next((row for table in tables for row in table.rows()), None)
    if not first:
        return Invalid("file", "The file is empty.")
    return Invalid(
        "file",
        f"No heading names a column of ids, emails or logins. Row {first.number} reads "
        f"\u201c{', '.join(first.cells)[:80]}\u201d. Give a column the heading Student ID, Email or Login.",
    )


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold().replace("#", "number"))


def _layout(table: Table, top: list[Row]) -> RosterLayout | None:
    headings = _headings(top)
    if headings is None:
        return None
    keys, below = (
        [_key(cell) for cell in headings.cells],
        [row for row in top if row.number > headings.number],
    )
    source = next((source for source, signs in _SIGNS.items() if signs <= set(keys)), None)
    people = [row for row in below if not is_points_row(row)]
    if "id" in keys and ("sisuserid" in keys or len(people) < len(below)):
        source = "Canvas"
    known = _KNOWN | {"id": ("canvas_id", 0)} if source == "Canvas" else _KNOWN
    places: dict[ColumnKind, int] = {}
    for _, place, meaning in sorted(
        (known[key][1], n, known[key][0]) for n, key in enumerate(keys) if key in known
    ):
        places.setdefault(meaning, place)
    if "name" in places and "first_name" in places and "last_name" not in places:
        places["last_name"] = places.pop("name")
    width = len(keys) or max(len(row.cells) for row in below)
    examples = [next(filter(None, (cell_at(row, n) for row in people)), "") for n in range(width)]
    with_emails = [n for n, example in enumerate(examples) if EMAIL.fullmatch(example)]
    if with_emails and not any(meaning in places for meaning in IDENTIFYING):
        places = {meaning: n for meaning, n in places.items() if n != with_emails[0]} | {
            "email": with_emails[0]
        }
    meanings = {place: meaning for meaning, place in places.items()}
    columns = (RosterColumn(n + 1, cell_at(headings, n), examples[n], meanings.get(n)) for n in range(width))
    return RosterLayout(table, headings, source, tuple(columns))


def _headings(top: list[Row]) -> Row | None:
    """The row with the most headings that we know, or failing that the one above the first email."""
    first_email = next((n for n, row in enumerate(top) if any(map(EMAIL.fullmatch, row.cells))), None)
    known = [{_KNOWN[key][0] for cell in row.cells if (key := _key(cell)) in _KNOWN} for row in top]
    if usable := [n for n, meanings in enumerate(known) if meanings & set(IDENTIFYING)]:
        return top[max(usable, key=lambda n: len(known[n]))]
    if first_email is None:
        return None
    if first_email and len(top[first_email - 1].cells) >= len(top[first_email].cells):
        return top[first_email - 1]
    return Row(0, [])


def _check(columns: list[RosterColumn]) -> None:
    seen: dict[ColumnKind, RosterColumn] = {}
    for column in columns:
        if not column.meaning:
            continue
        if column.meaning not in LABELS:
            raise Invalid("columns", f"A column can hold one of: {', '.join(LABELS)}.")
        if (first := seen.setdefault(column.meaning, column)) is not column:
            label = LABELS[column.meaning]
            raise Invalid(
                "columns", f"Columns {first.number} and {column.number} cannot both be the {label}."
            )
    if not any(meaning in seen for meaning in IDENTIFYING):
        raise Invalid("columns", "One column must hold the student id, the email or the login.")


def is_points_row(row: Row) -> bool:
    return "points possible" in map(str.lower, row.cells)


def cell_at(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""
