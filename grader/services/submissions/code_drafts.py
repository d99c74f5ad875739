"""Each person's work in progress. It is kept here, so that a shared computer need not keep it."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from grader.engine.model.source import decode_text
from grader.services.core.errors import Forbidden
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.submissions.intake import check_size
from grader.store.models import Submission
from grader.store.models.base import now
from grader.store.models.courses import CodeDraft
from grader.store.models.submissions import ORDER_OF_ARRIVAL


def save_code_draft(exercise: ExerciseAccess, source: bytes) -> None:
    if (user_id := exercise.course.actor.user_id) is None:
        raise Forbidden("Only a person can keep a draft.")
    check_size(source)
    # Of two first drafts that arrive together, either may stand.
    with suppress(IntegrityError), exercise.course.context.writing() as session:
        session.merge(CodeDraft(user_id=user_id, exercise_id=exercise.id, source=source, saved_at=now()))


def latest_work(exercise: ExerciseAccess) -> str | None:
    """The actor's draft or their last submission, whichever is newer."""
    course = exercise.course
    draft = select(CodeDraft.saved_at, CodeDraft.source).filter_by(user_id=course.actor.user_id)
    submitted = select(Submission.received_at, Submission.source).filter_by(enrolment_id=course.enrolment_id)
    newest = submitted.filter_by(exercise_id=exercise.id).order_by(ORDER_OF_ARRIVAL.desc()).limit(1)
    queries = draft.filter_by(exercise_id=exercise.id), newest
    with course.context.reading() as session:
        dated = [(when, source) for query in queries for when, source in session.execute(query)]
    return decode_text(max(dated)[1]) if dated else None
