"""Each person's work in progress. It is kept here, so that a shared computer need not keep it."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from grader.engine.model.source import decode_text
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Forbidden
from grader.services.exercises.exercises import find_exercise
from grader.services.submissions.intake import check_size
from grader.store.models import Submission
from grader.store.models.base import now
from grader.store.models.courses import CodeDraft


def save_code_draft(context: Context, actor: Actor, course: str, slug: str, source: bytes) -> None:
    if actor.user_id is None:
        raise Forbidden("Only a person can keep a draft.")
    check_size(source)
    # Of two first drafts that arrive together, either may stand.
    with suppress(IntegrityError), context.writing() as session:
        exercise = find_exercise(session, actor, course, slug)
        session.merge(
            CodeDraft(user_id=actor.user_id, exercise_id=exercise.id, source=source, saved_at=now())
        )


def latest_work(context: Context, actor: Actor, course: str, slug: str) -> str | None:
    """The actor's draft or their last submission, whichever is newer."""
    with context.reading() as session:
        exercise = find_exercise(session, actor, course, slug)
        draft = select(CodeDraft.saved_at, CodeDraft.source).filter_by(
            user_id=actor.user_id, exercise_id=exercise.id
        )
        submitted = (
            select(Submission.received_at, Submission.source)
            .filter_by(enrolment_id=exercise.enrolment_id, exercise_id=exercise.id)
            .order_by(Submission.received_at.desc())
            .limit(1)
        )
        dated = [(when, source) for query in (draft, submitted) for when, source in session.execute(query)]
    return decode_text(max(dated)[1]) if dated else None
