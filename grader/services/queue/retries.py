"""Grading a submission again by itself after a `grader_error`, until the cause has cleared."""

from datetime import timedelta

from sqlalchemy import and_, exists, select, update
from sqlalchemy.orm import Session

from grader.services.core.context import Context
from grader.services.exercises.exercises import CURRENT_VERSION
from grader.services.marks import marks
from grader.services.queue.lanes import MAX_TRIES, enqueue_regrades
from grader.store.models import Exercise, ExerciseVersion, Job, Submission
from grader.store.models.base import now
from grader.store.models.submissions import IS_GRADER_ERROR, IS_WITHHELD

SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(minutes=1), timedelta(hours=6)
# Later than this, marks may have been reported, so staff decide whether to grade it again.
RETRIED_FOR = timedelta(days=14)


def schedule(session: Session, submission_id: int) -> None:
    """Each pause is as long as the submission is old. Its attempt is given back for good."""
    age = now() - session.scalars(select(Submission.received_at).filter_by(id=submission_id)).one()
    retry_at = now() + min(max(age, SHORTEST_PAUSE), LONGEST_PAUSE) if age < RETRIED_FOR else None
    failed = update(Submission).filter_by(id=submission_id)
    # A student who is shown the visible cases' verdict was not told of the fault, and must not learn of it.
    is_told = ~IS_WITHHELD | (Submission.visible_verdict == "grader_error")
    is_returned = Submission.is_attempt_returned | is_told
    session.connection().execute(failed.values(retry_at=retry_at, is_attempt_returned=is_returned))


def queue_due(context: Context) -> None:
    is_due = and_(Submission.retry_at <= now(), ~exists().where(Job.submission_id == Submission.id))
    with context.reading() as session:
        exercise_ids = set(session.scalars(select(Submission.exercise_id).where(is_due)))
    for exercise_id in exercise_ids:
        chosen = and_(is_due, Submission.exercise_id == exercise_id)
        with context.writing() as session:
            marks.lock(session, exercise_id)
            current = select(ExerciseVersion.id).join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
            if version_id := session.scalar(current.where(Exercise.id == exercise_id)):
                # One try each time, in case it is the job itself that brings graders down.
                enqueue_regrades(session, chosen & IS_GRADER_ERROR, version_id, tries=MAX_TRIES - 1)
            settled = update(Submission).where(chosen, ~IS_GRADER_ERROR)
            session.connection().execute(settled.values(retry_at=None))
