"""Reading submissions and their reports."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from sqlalchemy import bindparam, case, select, tuple_
from sqlalchemy.orm import aliased

from grader.engine.model.report import Report, Verdict, student_view
from grader.services.access import confirmed_ids
from grader.services.access.course_access import OWN_ENROLMENT
from grader.services.access.rights import Actor, require, rights_of
from grader.services.core.context import Context
from grader.services.core.errors import NotFound
from grader.services.core.text import is_line
from grader.services.exercises.availability import (
    AVAILABILITY_COLUMNS,
    OWN_ASSIGNMENT,
    availability_of,
    may_see,
)
from grader.services.exercises.exercises import CURRENT_VERSION, find_exercise
from grader.services.queue.lanes import IS_RUNNING, PLACE
from grader.services.submissions.waiting import Progress, Status, read_and_wait
from grader.store.models import Course, Enrolment, Exercise, ExerciseVersion, Job, Result, Submission
from grader.store.models.assignments import Assignment
from grader.store.models.base import now
from grader.store.models.gradebook import Comment

HISTORY_PAGE_SIZE = 50
_NO_SUCH_SUBMISSION = "There is no such submission, or it is not yours."

_author = aliased(Enrolment)
OWN_JOB = Job.submission_id == Submission.id
STATUS = case((Submission.result_id.is_not(None), "graded"), (IS_RUNNING, "running"), else_="queued").label(
    "status"
)
_ONE = (
    select(
        Submission.received_at,
        Submission.source,
        Course.slug.label("course"),
        Exercise.slug.label("exercise"),
        ExerciseVersion.title,
        _author.course_id,
        _author.user_id,
        confirmed_ids.column(_author).label("external_id"),
        Enrolment.role,
        *AVAILABILITY_COLUMNS,
        Result.report,
        STATUS,
        case((Result.id.is_(None), PLACE)).label("place"),
    )
    .join_from(Submission, _author)
    .join_from(Submission, Exercise)
    .join_from(Exercise, Course)
    .join(ExerciseVersion, CURRENT_VERSION)
    .outerjoin(Enrolment, OWN_ENROLMENT)
    .outerjoin(Assignment, OWN_ASSIGNMENT)
    .outerjoin(Result, Result.id == Submission.result_id)
    .outerjoin(Job, OWN_JOB)
    .where(Submission.public_id == bindparam("public_id"), ~Course.is_deleted)
)


@dataclass(frozen=True)
class SubmissionView(Progress):
    exercise_title: str
    student: str | None  # the external id, where there is one that is confirmed


@dataclass(frozen=True)
class HistoryEntry:
    id: str
    exercise: str
    received_at: datetime
    status: Status
    verdict: Verdict | None
    score: float | None
    has_comment: bool


def get_submission(
    context: Context, actor: Actor, submission_id: str, *, wait: float = 0, full: bool = False
) -> SubmissionView:
    """For its author and the course's staff. The report is the student's view unless staff ask for `full`."""
    return read_and_wait(context, submission_id, partial(_read, context, actor, submission_id, full), wait)


def receipt(context: Context, actor: Actor, submission_id: str) -> SubmissionView:
    """For the request that sent it, or its retry, which is answered even if the exercise is hidden by now."""
    return _read(context, actor, submission_id, full=False, just_sent=True)


def own_history(
    context: Context, actor: Actor, course: str, slug: str, *, page: int = 1, before: str | None = None
) -> list[HistoryEntry]:
    """One page of the actor's submissions to an exercise, newest first, from after the one `before`."""
    with context.reading() as session:
        exercise = find_exercise(session, actor, course, slug)
        if not 1 <= page <= 1_000_000:
            return []
        query = (
            select(Submission.public_id, Submission.received_at, STATUS, Submission.verdict, Submission.score)
            .add_columns(Comment.submission_id.is_not(None))
            .outerjoin_from(Submission, Job, OWN_JOB)
            .outerjoin(Comment, Comment.submission_id == Submission.id)
            .where(Submission.enrolment_id == exercise.enrolment_id, Submission.exercise_id == exercise.id)
            .order_by(Submission.received_at.desc(), Submission.id.desc())
            .offset((page - 1) * HISTORY_PAGE_SIZE)
            .limit(HISTORY_PAGE_SIZE)
        )
        if before is not None:
            own = select(Submission.received_at, Submission.id).filter_by(enrolment_id=exercise.enrolment_id)
            if not is_line(before) or not (last := session.execute(own.filter_by(public_id=before)).first()):
                raise NotFound(_NO_SUCH_SUBMISSION)
            query = query.where(tuple_(Submission.received_at, Submission.id) < tuple(last))
        return [HistoryEntry(public_id, slug, *facts) for public_id, *facts in session.execute(query)]


def _read(
    context: Context, actor: Actor, submission_id: str, full: bool, just_sent: bool = False
) -> SubmissionView:
    names = {"public_id": submission_id, "user_id": actor.user_id}
    with context.reading() as session:
        row = session.connection().execute(_ONE, names).first() if is_line(submission_id) else None
    rights = rights_of(actor, row.course_id, row.role) if row else frozenset()
    if not row or not (rights and (row.user_id == actor.user_id or rights & {"read", "submit"})):
        raise NotFound(_NO_SUCH_SUBMISSION)
    if not (just_sent or may_see(rights, availability_of(row, now()))):
        raise NotFound(_NO_SUCH_SUBMISSION)
    if full:
        require(rights, "read")
    report = Report.model_validate(row.report) if row.report else None
    return SubmissionView(
        id=submission_id,
        course=row.course,
        exercise=row.exercise,
        exercise_title=row.title,
        student=row.external_id,
        received_at=row.received_at,
        status=row.status,
        place=row.place,
        report=student_view(report) if report and not full else report,
        source=row.source,
    )
