"""Students by exercises, read from the marks."""

from dataclasses import dataclass

from sqlalchemy import func, select

from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import MAX_LINE_LENGTH, folded
from grader.services.gradebook import sheet
from grader.services.gradebook.sheet import ColumnGroup, MarkCell, MarkCells, Student
from grader.store.models import Exercise, Submission
from grader.store.models.submissions import IS_GRADER_ERROR

PAGE_SIZE = 50


@dataclass(frozen=True)
class GroupMarks:
    group: ColumnGroup
    cells: tuple[MarkCell, ...]  # one for each of its columns
    total: float | None


@dataclass(frozen=True)
class StudentMarks:
    student: Student
    groups: tuple[GroupMarks, ...]
    total: float | None  # of all published assignments
    out_of: float


@dataclass(frozen=True)
class Gradebook:
    groups: tuple[ColumnGroup, ...]
    rows: tuple[StudentMarks, ...]
    matches: int  # on all pages
    first: int  # the first row's place among them, from 1
    next_start: int | None
    previous_start: int | None


def get_gradebook(
    context: Context,
    actor: Actor,
    course: str,
    *,
    search: str = "",
    assignment_id: int | None = None,
    with_removed: bool = False,
    start: int | None = None,
) -> Gradebook:
    """One page, by name, from the student whose enrolment is `start`. Each word of `search` must be found."""
    course_id = get_course(context, actor, course, needs="read").id
    if len(search) > MAX_LINE_LENGTH:
        raise Invalid("search", f"A search may have at most {MAX_LINE_LENGTH} characters.")
    with context.reading() as session:
        groups = sheet.read_groups(session, course_id)
        students = _matching(sheet.read_students(session, course_id, with_removed=with_removed), search)
        ids = [student.id for student in students]
        if start is not None and start not in ids:
            raise NotFound("This page began with a student who is no longer listed. Start from the first.")
        first = 0 if start is None else ids.index(start)
        end = first + PAGE_SIZE
        cells = sheet.read_cells(session, ids[first:end])
    shown = sheet.only_assignment(groups, assignment_id)
    return Gradebook(
        groups=tuple(shown),
        rows=tuple(_marks(student, cells[student.id], shown, groups) for student in students[first:end]),
        matches=len(ids),
        first=first + 1,
        next_start=ids[end] if end < len(ids) else None,
        previous_start=ids[max(0, first - PAGE_SIZE)] if first else None,
    )


def get_student_marks(context: Context, actor: Actor, course: str, enrolment_id: int) -> StudentMarks:
    course_id = get_course(context, actor, course, needs="read").id
    with context.reading() as session:
        student = sheet.find_student(session, course_id, enrolment_id)
        groups = sheet.read_groups(session, course_id)
        return _marks(student, sheet.read_cells(session, [student.id])[student.id], groups, groups)


def list_groups(context: Context, actor: Actor, course: str) -> list[ColumnGroup]:
    course_id = get_course(context, actor, course, needs="read").id
    with context.reading() as session:
        return sheet.read_groups(session, course_id)


def count_grader_errors(context: Context, actor: Actor, course: str) -> int:
    """Submissions that we failed to grade, and have not graded since."""
    course_id = get_course(context, actor, course, needs="read").id
    exercises = select(Exercise.id).filter_by(course_id=course_id)
    query = select(func.count()).where(Submission.exercise_id.in_(exercises), IS_GRADER_ERROR)
    with context.reading() as session:
        return session.scalars(query).one()


def _matching(students: list[Student], search: str) -> list[Student]:
    words = folded(search).replace(",", " ").split()

    def matches(student: Student) -> bool:
        facts = student.name, student.email, student.external_id, student.login, student.section
        known = folded("\n".join(filter(None, (*facts, student.canvas_id))))
        return all(word in known for word in words)

    return list(filter(matches, students)) if words else students


def _marks(
    student: Student, cells: MarkCells, shown: list[ColumnGroup], groups: list[ColumnGroup]
) -> StudentMarks:
    by_group = tuple(
        GroupMarks(
            group,
            tuple(cells.get(column.id, sheet.NO_MARK) for column in group.columns),
            sheet.total(cells, group.columns),
        )
        for group in shown
    )
    assigned = sheet.assigned(groups)
    out_of = sum(column.points for column in assigned)
    return StudentMarks(student, by_group, sheet.total(cells, assigned), out_of)
