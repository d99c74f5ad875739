"""A submission among its author's other attempts, and its result among those that it had before."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.orm import aliased

from grader.engine.model.report import Verdict
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.submissions.submissions import HistoryEntry, SubmissionView, get_submission
from grader.store.models import Result, Submission
from grader.store.models.submissions import IS_WITHHELD, ORDER_OF_ARRIVAL


@dataclass(frozen=True)
class Regraded:
    at: datetime
    verdict: Verdict  # this and the next, as they were before
    score: float | None


def previous_submission(context: Context, actor: Actor, submission: SubmissionView) -> SubmissionView | None:
    this = aliased(Submission)
    query = (
        select(Submission.public_id)
        .join(this, this.public_id == submission.id)
        .where(Submission.enrolment_id == this.enrolment_id, Submission.exercise_id == this.exercise_id)
        .where(this.id > ORDER_OF_ARRIVAL)
        .order_by(ORDER_OF_ARRIVAL.desc())
        .limit(1)
    )
    with context.reading() as session:
        previous = session.scalar(query)
    return get_submission(context, actor, previous) if previous else None


def regradings(context: Context, submissions: Sequence[SubmissionView | HistoryEntry]) -> dict[str, Regraded]:
    """By id, the last regrade that changed each one's verdict or score. Whoever has the views may know."""
    query = (
        select(Submission.public_id, Result.graded_at, Result.verdict, Result.score)
        .join_from(Submission, Result)
        .where(Submission.public_id.in_([submission.id for submission in submissions]))
        .where(Result.id <= Submission.result_id, ~IS_WITHHELD)  # A newer one is a preview.
        .order_by(Submission.id, Result.id)
    )
    with context.reading() as session:
        results = session.execute(query).all()
    return {
        new.public_id: Regraded(new.graded_at, old.verdict, old.score)
        for old, new in pairwise(results)
        if old.public_id == new.public_id and (old.verdict, old.score) != (new.verdict, new.score)
    }
