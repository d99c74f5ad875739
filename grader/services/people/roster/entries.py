"""The students that a roster lists, and the rows that cannot be trusted to be students."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grader.services.core.errors import Invalid
from grader.services.core.text import EMAIL, MAX_LINE_LENGTH, is_line
from grader.services.people.names import given_name_first
from grader.services.people.roster.columns import (
    IDENTIFYING,
    LABELS,
    ColumnKind,
    RosterLayout,
    cell_at,
    find_layout,
    is_points_row,
)
from grader.services.people.roster.tables import Row, tables_in

_BLANKS = {"-", "\u2013", "\u2014", "n/a", "N/A", "NULL", "NaN"}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#+)")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.IGNORECASE)
_REFORMATTED = re.compile(r"\d{1,3}([,.' ]\d{3})*[,.']\d{3}([.,]0+)?|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|count|(overall )?average)( students)?:?( \d.*)?", re.IGNORECASE
)
_STAFF = re.compile(
    r"teach|instruct|assist|observ|design|manag|admin|grader|tutor|lectur|^ta\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Details:
    """None is a cell left blank, which changes nothing."""

    name: str | None = None
    external_id: str | None = None
    email: str | None = None
    login: str | None = None
    section: str | None = None
    canvas_id: str | None = None


@dataclass(frozen=True)
class Entry:
    row: int
    details: Details
    skipped: str | None = None  # why
    is_faulty: bool = False  # skipped, though it may well be a student
    doubt: str | None = None  # worth a look, if they are new


@dataclass(frozen=True)
class Roster:
    layout: RosterLayout
    entries: list[Entry]


def read_roster(data: bytes, columns: Mapping[int, ColumnKind | None] | None = None) -> Roster:
    layout = find_layout(tables_in(data), columns or {})
    places = layout.places
    entries = [
        _entry(row, layout, places) for row in layout.table.rows() if row.number > layout.headings.number
    ]
    if not entries:
        raise Invalid("file", f"There is nobody below the headings in row {layout.headings.number}.")
    return Roster(layout, _doubt_short_ids(_skip_repeats(entries)))


def _entry(row: Row, layout: RosterLayout, places: dict[ColumnKind, int]) -> Entry:
    cells = {
        meaning: text for meaning, place in places.items() if (text := cell_at(row, place)) not in _BLANKS
    }
    values = {meaning: value for meaning, text in cells.items() if (value := _value(meaning, text, layout))}
    details = Details(
        name=_name(values, layout),
        external_id=values.get("external_id"),
        email=values.get("email"),
        login=values.get("login"),
        section=values.get("section"),
        canvas_id=values.get("canvas_id"),
    )
    if reason := _not_a_student(row, layout, details, values):
        return Entry(row.number, details, reason)
    fault = _fault(row, layout, details, values)
    return Entry(row.number, details, fault, is_faulty=bool(fault))


def _value(meaning: ColumnKind, text: str, layout: RosterLayout) -> str:
    if _SPREADSHEET_ERROR.fullmatch(text):
        return text
    # An apostrophe in front tells a spreadsheet that this is text.
    if meaning in IDENTIFYING or re.match(r"'[=+\-@\d]", text):
        text = text.removeprefix("'")
    if meaning == "email":
        bracketed = re.fullmatch(r"[^<>]*<([^<>]+)>", text)
        return (bracketed[1] if bracketed else text).lower().removeprefix("mailto:")
    if meaning not in IDENTIFYING:
        return text
    if layout.source == "Brightspace":
        text = text.removeprefix("#")
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _name(values: dict[ColumnKind, str], layout: RosterLayout) -> str | None:
    whole = values.get("name")
    if whole and layout.source == "Canvas":
        return given_name_first(whole) or None
    return whole or f"{values.get('first_name', '')} {values.get('last_name', '')}".strip() or None


def _not_a_student(
    row: Row, layout: RosterLayout, details: Details, values: dict[ColumnKind, str]
) -> str | None:
    first = next(filter(None, row.cells))
    if row.cells == layout.headings.cells:
        return "The headings again."
    if is_points_row(row):
        return "Canvas's row of points."
    if layout.source == "Canvas" and details.name == "Test Student" and not details.external_id:
        return "Canvas's test student."
    if (details.login or "").endswith("_previewuser"):
        return "Blackboard's preview user."
    if _STAFF.search(role := values.get("role", "")):
        return f"Their role is {role[:40]}. A roster brings in students only."
    if not any(map(str.isalnum, "".join(values.values()))):
        return "Nothing in the columns that are read."
    if _TOTAL.fullmatch(first) and not any(_has_letters(text) for text in values.values() if text != first):
        return "A total."
    if len(layout.columns) > 1 and sum(map(bool, row.cells)) == 1 and "@" not in first:
        is_words = " " in first or ("external_id" in values and not any(map(str.isdecimal, first)))
        if first.startswith("#") or (is_words and details.name is None):
            return "A note."
    return None


def _has_letters(text: str | None) -> bool:
    return any(map(str.isalpha, text or ""))


def _fault(row: Row, layout: RosterLayout, details: Details, values: dict[ColumnKind, str]) -> str | None:
    if len(row.cells) > len(layout.columns) and layout.table.sheet is None:
        return "It has more cells than there are headings. Put quotation marks round a name with a comma."
    whole_name: dict[ColumnKind, str] = {"name": details.name} if details.name else {}
    for meaning, value in (values | whole_name).items():
        said = f"The {LABELS[meaning]} \u201c{value[:60]}\u201d"
        if not is_line(value):
            return f"The {LABELS[meaning]} has control characters, or more than {MAX_LINE_LENGTH} characters."
        if _SPREADSHEET_ERROR.fullmatch(value) or (meaning in IDENTIFYING and value.startswith("=")):
            return f"{said} is a spreadsheet's formula or error."
        if meaning == "email" and not EMAIL.fullmatch(value):
            return f"{said} does not look like name@example.edu."
        if meaning in IDENTIFYING and (_ROUNDED.fullmatch(value) or _REFORMATTED.fullmatch(value)):
            return f"{said} was changed by a spreadsheet. Import the file as it was first exported."
        if meaning == "canvas_id" and not value.isdecimal():
            return f"{said} is not a number."
    if not any(meaning in values for meaning in IDENTIFYING):
        return "It has no student id, email or login."
    return None


def _skip_repeats(entries: list[Entry]) -> list[Entry]:
    """A student may be listed once for each section. Rows that disagree otherwise are all held back."""
    by_row = {entry.row: entry for entry in entries}
    firsts: dict[Details, int] = {}
    for entry in (entry for entry in entries if not entry.skipped):
        row = firsts.setdefault(replace(entry.details, section=None), entry.row)
        if row != entry.row:
            first = by_row[row].details
            sections = dict.fromkeys([*(first.section or "").split(", "), entry.details.section])
            joined = ", ".join(filter(None, sections))[:MAX_LINE_LENGTH] or None
            by_row[row] = replace(by_row[row], details=replace(first, section=joined))
            by_row[entry.row] = replace(entry, skipped=f"The same student as in row {row}.")
    sharing = defaultdict(list)
    for row in firsts.values():
        for meaning in IDENTIFYING:
            if value := getattr(by_row[row].details, meaning):
                sharing[meaning, loosely(value)].append(row)
    for (meaning, _), rows in sharing.items():
        for row in rows if len(rows) > 1 else []:
            other = rows[1] if row == rows[0] else rows[0]
            reason = f"Row {other} has the same {LABELS[meaning]}, but other details."
            by_row[row] = replace(by_row[row], skipped=reason, is_faulty=True)
    return list(by_row.values())


def loosely(key: str) -> str:
    """What is left of an id, email or login whatever a spreadsheet or a typist did to it."""
    return key.lstrip("0") if key.isdecimal() else key.casefold()


def _doubt_short_ids(entries: list[Entry]) -> list[Entry]:
    lengths = {
        entry.row: len(text) for entry in entries if (text := entry.details.external_id or "").isdecimal()
    }
    if not lengths:
        return entries
    usual, _ = max(Counter(lengths.values()).items(), key=lambda found: (found[1], found[0]))
    doubt = f"Most ids have {usual} digits. Has a spreadsheet dropped this one's leading zeros?"
    return [
        replace(entry, doubt=doubt) if lengths.get(entry.row, usual) < usual else entry for entry in entries
    ]
