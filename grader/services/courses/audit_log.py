"""Reading the record that `audit` keeps."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import NotFound
from grader.services.core.text import is_id
from grader.services.gradebook import sheet
from grader.store.models import Enrolment, Exercise, User
from grader.store.models.audit import AuditEntry

PAGE_SIZE = 50


@dataclass(frozen=True)
class LogEntry:
    id: int
    at: datetime
    who: str
    action: str
    reason: str
    enrolment_id: int | None
    student: str | None  # their name
    exercise: str | None  # its slug


@dataclass(frozen=True)
class LogPage:
    entries: tuple[LogEntry, ...]
    next_before: int | None


def list_entries(
    context: Context,
    actor: Actor,
    course: str,
    *,
    enrolment_id: int | None = None,
    exercise: str | None = None,
    before: int | None = None,
) -> LogPage:
    """Newest first, from after the entry `before`."""
    course_id = get_course(context, actor, course, needs="read").id
    query = (
        select(AuditEntry.id, AuditEntry.at, AuditEntry.who, AuditEntry.action, AuditEntry.reason)
        .add_columns(AuditEntry.enrolment_id, User.name, Exercise.slug)
        .outerjoin_from(AuditEntry, Enrolment, Enrolment.id == AuditEntry.enrolment_id)
        .outerjoin(User, User.id == Enrolment.user_id)
        .outerjoin(Exercise, Exercise.id == AuditEntry.exercise_id)
        .where(AuditEntry.course_id == course_id)
        .order_by(AuditEntry.id.desc())
        .limit(PAGE_SIZE + 1)
    )
    if before is not None:
        if not is_id(before):
            raise NotFound("There is no such page of the audit log.")
        query = query.where(AuditEntry.id < before)
    with context.reading() as session:
        if enrolment_id is not None:
            student = sheet.find_student(session, course_id, enrolment_id)
            query = query.where(AuditEntry.enrolment_id == student.id)
        if exercise is not None:
            query = query.where(AuditEntry.exercise_id == sheet.find_column(session, course_id, exercise).id)
        entries = [LogEntry(*row) for row in session.execute(query)]
    return LogPage(tuple(entries[:PAGE_SIZE]), entries[-2].id if len(entries) > PAGE_SIZE else None)
