"""Importing a roster: the file is sent for a preview, and again with that preview's fingerprint."""

from typing import cast

from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.shapes import Query, ResponseBody, StudentId, at
from grader.api.framework.uploads import sent_file
from grader.services.access.course_access import CourseAccess
from grader.services.people.roster import importing
from grader.services.people.roster.columns import LABELS, ColumnKind, SourceLms
from grader.services.people.roster.plan import RowStatus

blueprint = Operations(__name__, "People", "/courses/<course>")

_FILE = ("application/octet-stream",)
_CHOICE = f"[0-9]{{1,4}}:({'|'.join(LABELS)}|ignore)"


class _Columns(Query):
    columns: str | None = Field(
        default=None,
        pattern=f"^{_CHOICE}(,{_CHOICE})*$",
        description="What columns hold, in place of what their headings suggest: `1:external_id,4:ignore`.",
    )

    @property
    def chosen(self) -> dict[int, ColumnKind | None]:
        pairs = [each.split(":") for each in self.columns.split(",")] if self.columns else []
        return {int(number): None if name == "ignore" else cast(ColumnKind, name) for number, name in pairs}


class _Import(_Columns):
    fingerprint: str = Field(description="The preview's.")
    remove_absent: bool = Field(default=False, description="Remove the students who are not in the file.")


class RosterColumn(ResponseBody):
    number: int
    heading: str
    meaning: ColumnKind | None


class RosterChange(ResponseBody):
    field: str
    before: str | None
    after: str


class RosterLine(ResponseBody):
    row: int
    outcome: RowStatus
    student: StudentId = at("details", "external_id")
    name: str | None = at("details", "name")
    email: str | None = at("details", "email")
    enrolment_id: int | None
    changes: list[RosterChange]
    returns: bool = Field(description="They had been removed.")
    note: str | None = Field(description="Why it is skipped, or what is worth a look.")
    is_faulty: bool = Field(description="It is skipped, though it may well be a student.")


class AbsentStudent(ResponseBody):
    enrolment_id: int
    student: StudentId = at("external_id")
    name: str


class RosterPreview(ResponseBody):
    fingerprint: str
    source: SourceLms | None = Field(description="The LMS whose export this looks like.")
    sheet: str | None
    other_sheets: list[str] = Field(description="Not read, though they look like rosters too.")
    columns: list[RosterColumn]
    lines: list[RosterLine]
    absent: list[AbsentStudent] = Field(description="Students of the course who are not in the file.")


class RosterImport(ResponseBody):
    added: int
    changed: int
    removed: int
    skipped: int


@blueprint.operation("POST /roster-previews", "people", takes=_FILE, gives=RosterPreview)
def preview_roster(course: CourseAccess, query: _Columns) -> object:
    """See what a roster would change

    The body is a CSV or xlsx file.
    """
    return importing.preview_roster(course, sent_file(), columns=query.chosen)


@blueprint.operation("POST /roster-imports", "people", takes=_FILE, gives=RosterImport)
def import_roster(course: CourseAccess, query: _Import) -> object:
    """Import a roster as previewed

    If the preview no longer holds, nothing is imported.
    """
    return importing.import_roster(
        course,
        sent_file(),
        fingerprint=query.fingerprint,
        columns=query.chosen,
        remove_absent=query.remove_absent,
    )
