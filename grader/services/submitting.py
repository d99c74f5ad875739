"""Taking a submission in: commit it, then wake a grader."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, insert, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.judging.source import MAX_SOURCE_BYTES, TOO_LARGE
from grader.services.access import Actor
from grader.services.context import Context
from grader.services.courses import role_on_joining
from grader.services.errors import Conflict, DatabaseUnavailable, Forbidden, Invalid, TooLarge
from grader.services.exercises import FoundExercise, find_exercise
from grader.services.submissions import SubmissionView, await_result, get_submission
from grader.services.text import clean_line, digest, new_token
from grader.store.models import Enrolment, Job, Submission, User
from grader.store.models.base import now

# A request can lose two races, for the enrolment and for the key, and then finds both in place.
_RACES = 2

_BY_KEY = select(Submission.public_id, Submission.request_hash).where(
    Submission.idempotency_key == bindparam("key")
)
_BY_EXTERNAL_ID = select(Enrolment.id).where(
    Enrolment.course_id == bindparam("course_id"), Enrolment.external_id == bindparam("external_id")
)
_ADD_SUBMISSION = insert(Submission).returning(Submission.id)
_ADD_JOB = insert(Job)


@dataclass(frozen=True)
class _Request:
    actor: Actor
    course: str
    slug: str
    source: bytes
    student: str | None
    key: str | None
    public_id: str
    received_at: datetime

    @property
    def hash(self) -> str | None:
        return digest(self.course, self.slug, self.student or "", self.source) if self.key else None


def submit(
    context: Context,
    actor: Actor,
    course: str,
    slug: str,
    source: bytes,
    *,
    student: str | None = None,
    idempotency_key: str | None = None,
    wait: float = 0,
) -> SubmissionView:
    """Store the actor's own submission or, for staff, one from the `student` with that external id.

    The same key from the same caller gives the first submission again. `wait` holds the answer until
    the submission is graded, for that many seconds at most.
    """
    if len(source) > MAX_SOURCE_BYTES:
        raise TooLarge("source", TOO_LARGE)
    student = None if student is None else clean_line("student", student)
    key = digest(f"{actor.user_id} {actor.token_id}", idempotency_key) if idempotency_key else None
    request = _Request(actor, course, slug, source, student, key, new_token(), now())

    # Listen before the commit: a grader may finish before this thread runs again.
    with context.wakeups.expecting_result(request.public_id) if wait > 0 else nullcontext() as graded:
        stored = _store_despite_races(context, request)
        if isinstance(stored, SubmissionView):
            context.wakeups.announce_job()
            try:
                return await_result(context, actor, stored, graded, wait)
            except DatabaseUnavailable:
                return stored  # it is safely stored, and an error would have the caller send it again
    return get_submission(context, actor, stored, wait=wait)


def _store_despite_races(context: Context, request: _Request) -> SubmissionView | str:
    for _ in range(_RACES):
        try:
            return _store(context, request)
        except IntegrityError:
            continue
    return _store(context, request)


def _store(context: Context, request: _Request) -> SubmissionView | str:
    """Gives the new submission, or the id of the one that this request made before."""
    with context.writing() as session:
        exercise = find_exercise(session, request.actor, request.course, request.slug)
        if request.key and (earlier := session.execute(_BY_KEY, {"key": request.key}).first()):
            if earlier.request_hash != request.hash:
                raise Conflict("This idempotency key was already used for a different submission.")
            return str(earlier.public_id)
        values = {
            "public_id": request.public_id,
            "enrolment_id": _enrolment_id(session, request, exercise),
            "exercise_id": exercise.id,
            "received_at": request.received_at,
            "idempotency_key": request.key,
            "request_hash": request.hash,
            "source": request.source,
        }
        submission_id = session.connection().scalar(_ADD_SUBMISSION, values)
        session.connection().execute(
            _ADD_JOB, {"submission_id": submission_id, "version_id": exercise.version_id}
        )
    return SubmissionView(
        id=request.public_id,
        course=request.course,
        exercise=request.slug,
        exercise_title=exercise.title,
        student=request.student,
        received_at=request.received_at,
        status="queued",
        report=None,
        source=request.source,
    )


def _enrolment_id(session: Session, request: _Request, exercise: FoundExercise) -> int:
    actor = request.actor
    if request.student is not None:
        if not exercise.is_staff:
            raise Forbidden("Only the course's staff may submit for someone else.")
        return _external_enrolment_id(session, exercise.course_id, request.student)
    if actor.user_id is None:
        raise Invalid("student", "Say which student this submission is from.")
    # An administrator may enter any course, and is enrolled on first submitting there.
    return exercise.enrolment_id or _added(
        session, Enrolment(course_id=exercise.course_id, user_id=actor.user_id, role=role_on_joining(actor))
    )


def _external_enrolment_id(session: Session, course_id: int, external_id: str) -> int:
    if known := session.scalar(_BY_EXTERNAL_ID, {"course_id": course_id, "external_id": external_id}):
        return known
    user_id = _added(session, User(name=external_id))
    return _added(
        session, Enrolment(course_id=course_id, user_id=user_id, role="student", external_id=external_id)
    )


def _added(session: Session, row: User | Enrolment) -> int:
    session.add(row)
    session.flush()
    return row.id
