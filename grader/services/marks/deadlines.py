"""The deadlines and attempt limit that hold for one student at one exercise."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import and_, bindparam, case, or_, select
from sqlalchemy.orm import Session

from grader.store.models import Course, Enrolment, Exercise, Role, Submission
from grader.store.models.assignments import Assignment, Counts, Extension, HiddenResults
from grader.store.models.base import now
from grader.store.models.submissions import IS_WITHHELD

# `deadlines_of` reads these: a course, outer-joined to an assignment and then on OWN_EXTENSION.
DEADLINE_COLUMNS = (
    Course.time_zone,
    Assignment.opens_at,
    Assignment.due_at,
    Assignment.closes_at,
    Assignment.late_penalty,
    Assignment.lms_owns_lateness,
    Assignment.max_attempts,
    Assignment.counts,
    Assignment.counts_practice,
    Assignment.hidden_results,
    Assignment.results_released_at,
    Extension.due_at.label("extended_due_at"),
    Extension.closes_at.label("extended_closes_at"),
    Extension.extra_attempts,
)
OWN_EXTENSION = and_(Extension.assignment_id == Assignment.id, Extension.enrolment_id == Enrolment.id)
# One that awaits its result holds an attempt. `invalid` and `grader_error` have no score, and give it back.
# Practice never uses one: there was no attempt limit when it was sent.
USES_AN_ATTEMPT = and_(
    ~Submission.is_practice,
    ~Submission.is_attempt_returned,
    case(
        (IS_WITHHELD, Submission.visible_verdict.in_(["passed", "failed"])),
        else_=or_(Submission.result_id.is_(None), Submission.score.is_not(None)),
    ),
)
_OF_STUDENT = (
    select(*DEADLINE_COLUMNS)
    .join_from(Exercise, Course)
    .join(Enrolment, Enrolment.id == bindparam("student"))
    .outerjoin(Assignment, Assignment.id == Exercise.assignment_id)
    .outerjoin(Extension, OWN_EXTENSION)
    .where(Exercise.id == bindparam("exercise"))
)


@dataclass(frozen=True)
class Deadlines:
    """None sets no limit."""

    time_zone: str = "UTC"
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None
    late_penalty: float = 0
    max_attempts: int | None = None
    counts: Counts = "best"
    counts_practice: bool = True
    hidden_results: HiddenResults = "shown"  # as they are once staff have released them

    def leaves_out(self, is_practice: bool) -> bool:
        """Whether a submission is no part of the mark for having been sent as practice."""
        return is_practice and not self.counts_practice

    def is_closed(self, at: datetime) -> bool:
        return self.closes_at is not None and at > self.closes_at

    def withholds_from(self, role: Role = "student") -> bool:
        """Whether results are to be withheld now."""
        if self.hidden_results == "shown" or role != "student":
            return False
        return self.hidden_results == "after_release" or not self.is_closed(now())

    def late_days(self, received_at: datetime) -> int:
        """Each day ends at the due time on the course's clocks, so one may last 23 or 25 hours."""
        if self.due_at is None or received_at <= self.due_at:
            return 0
        due = self.due_at.astimezone(ZoneInfo(self.time_zone))
        days = max(1, (received_at - self.due_at).days - 1)
        while received_at > _later_reading(due + timedelta(days=days)):
            days += 1
        return days

    def after_penalty(self, score: float, late_days: int) -> float:
        return round(score * max(0, 1 - self.late_penalty * late_days), 12)


def _later_reading(local: datetime) -> datetime:
    """When the clocks change, a time can mean two moments or none. The student gets the later."""
    return max(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))


def deadlines_of(row: Any) -> Deadlines:
    if row.counts is None:  # in no assignment
        return Deadlines(row.time_zone)
    due_at = _extended(row.due_at, row.extended_due_at)
    return Deadlines(
        time_zone=row.time_zone,
        opens_at=row.opens_at,
        due_at=due_at,
        closes_at=_extended(row.closes_at, row.extended_closes_at, row.extended_due_at),
        late_penalty=0 if row.lms_owns_lateness else row.late_penalty,
        max_attempts=row.max_attempts and row.max_attempts + (row.extra_attempts or 0),
        counts=row.counts,
        counts_practice=row.counts_practice,
        hidden_results="shown" if row.results_released_at else row.hidden_results,
    )


def deadlines_for(session: Session, exercise_id: int, enrolment_id: int) -> Deadlines:
    return deadlines_of(
        session.execute(_OF_STUDENT, {"exercise": exercise_id, "student": enrolment_id}).one()
    )


def _extended(of_class: datetime | None, *granted: datetime | None) -> datetime | None:
    """An extension never ends earlier than the class's date, even after that has been moved."""
    return of_class and max([of_class, *filter(None, granted)])
