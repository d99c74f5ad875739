"""How each kind of file names students and columns, so that its reader puts each mark where it belongs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from grader.services.gradebook.sheet import Student
from grader.services.gradebook.spreadsheets import without_formulas
from grader.services.marks.points import points_text
from grader.services.people.names import split_name

MoodleMatch = Literal["email", "id"]
_Id = Callable[[Student], str | None]

# Canvas drops a column whose title holds one of these, and takes a row that holds the last for no student.
_CANVAS_WORDS = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)|Points Possible")
# It reads "Homework (2)" as its own assignment number 2.
_CANVAS_NUMBERED = re.compile(r"(?<=\s)\((\d+)\)$")
# It rewrites any cell of digits and separators as a decimal number: "1.2.3" becomes "12.3".
_CANVAS_REWRITES = re.compile(r"-?[0-9.,]*(,|\.[0-9]*\.|\.(?=%?$))[0-9.,]*%?")
# Moodle gives a row with a blank id to the student of the row before. An unknown id stops it instead.
_NO_MOODLE_ID = "(none)"
_UNCONFIRMED = "Is unconfirmed: only a typed email ties this account to the roster."


@dataclass(frozen=True)
class Unmatched:
    student: Student
    problem: str


@dataclass(frozen=True)
class ExportLayout:
    headings: Sequence[str]  # of the columns that say who a row is about
    title: Callable[[str, float], str]  # of a column of marks, from its name and points
    rows: Sequence[tuple[Student, Sequence[str | None]]]
    unmatched: Sequence[Unmatched] = ()
    no_mark: str | None = None


def plain(students: Sequence[Student]) -> ExportLayout:
    """This too may be imported somewhere, by any of its columns."""
    rows = [
        (one, (f"{one.name} (unconfirmed)", None, None, None, one.section))
        if one.is_unconfirmed
        else (one, (one.name, one.email, one.external_id, one.login, one.section))
        for one in students
    ]
    unmatched = [Unmatched(one, _UNCONFIRMED) for one in students if one.is_unconfirmed]
    return ExportLayout(("Name", "Email", "ID", "Login", "Section"), _with_points, rows, unmatched)


def canvas(students: Sequence[Student]) -> ExportLayout:
    """A student whom Canvas cannot match stays in the file: it asks the instructor who they are."""
    own_id = _usable(students, lambda one: one.canvas_id, re.compile("[1-9][0-9]*").fullmatch)
    sis_id = _usable(students, lambda one: one.real_id, _survives_canvas)
    login = _usable(students, lambda one: one.login, _survives_canvas)
    rows, unmatched = [], []
    for student in students:
        ids = own_id(student), sis_id(student), login(student)
        if not any(ids):
            given = student.canvas_id or student.real_id or student.login
            unmatched.append(_unmatched(student, "Canvas ID, ID or login", given))
        # Failing its ids, Canvas takes the first student of that name. With this ending, there is none.
        ending = student.real_id or student.login or student.email or student.canvas_id or "no ID"
        if student.is_unconfirmed:
            ending = "unconfirmed"
        rows.append((student, (_without_canvas_words(f"{student.name} ({ending})"), *ids, student.section)))
    return ExportLayout(
        ("Student", "ID", "SIS User ID", "SIS Login ID", "Section"), _canvas_title, rows, unmatched
    )


def moodle(students: Sequence[Student], match: MoodleMatch) -> ExportLayout:
    """A student whom Moodle cannot match is left out: one such row would stop the whole import."""
    number = _usable(students, lambda one: one.real_id, lambda text: text != "0")  # PHP takes it for blank
    email = _usable(students, lambda one: one.email)
    rows, unmatched = [], []
    for student in students:
        if match == "email" and not email(student):
            unmatched.append(_unmatched(student, "email address", student.email))
        elif match == "id" and not number(student):
            unmatched.append(_unmatched(student, "ID", student.real_id))
        else:
            given, last, suffix = split_name(student.name)
            first = f"{given} {suffix}".strip()
            cells = first, last, number(student) or _NO_MOODLE_ID, "", "", email(student) or _NO_MOODLE_ID
            rows.append((student, cells))
    headings = "First name", "Last name", "ID number", "Institution", "Department", "Email address"
    return ExportLayout(headings, lambda name, _points: name, rows, unmatched, no_mark="-")


def distinct(titles: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Canvas fills all columns of one title from the first of them, and a person cannot tell them apart."""
    seen, found = set(taken), []
    for title in titles:
        candidate, number = title, 1
        while candidate in seen:
            number += 1
            candidate = f"{title} #{number}"
        seen.add(candidate)
        found.append(candidate)
    return found


def _usable(students: Sequence[Student], read: _Id, suits: Callable[[str], object] = bool) -> _Id:
    """Gives an id exactly or not at all: never one that is shared, is unconfirmed or must be altered."""
    holders = Counter(text.casefold() for student in students if (text := read(student)))

    def usable(student: Student) -> str | None:
        text = None if student.is_unconfirmed else read(student)
        return (
            text
            if text and holders[text.casefold()] == 1 and without_formulas(text) == text and suits(text)
            else None
        )

    return usable


def _unmatched(student: Student, what: str, given: str | None) -> Unmatched:
    return Unmatched(student, _UNCONFIRMED if student.is_unconfirmed else _problem(what, given))


def _problem(what: str, given: str | None) -> str:
    if not given:
        return f"Has no {what}."
    if without_formulas(given) != given:
        return f"A spreadsheet would run \u201c{given}\u201d as a formula."
    return f"\u201c{given}\u201d is another student\u2019s too, or would be misread."


def _with_points(name: str, points: float) -> str:
    return f"{name} (out of {points_text(points)})"


def _survives_canvas(text: str) -> bool:
    return not _CANVAS_REWRITES.fullmatch(text)


def _without_canvas_words(text: str) -> str:
    return _CANVAS_WORDS.sub(lambda found: found[0].capitalize(), text)


def _canvas_title(name: str, _points: float) -> str:
    return _CANVAS_NUMBERED.sub(r"[\1]", _without_canvas_words(name))
