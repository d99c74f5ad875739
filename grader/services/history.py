"""A submission among its author's other attempts."""

from sqlalchemy import select, tuple_
from sqlalchemy.orm import aliased

from grader.services.access import Actor
from grader.services.context import Context
from grader.services.submissions import SubmissionView, get_submission
from grader.store.models import Submission


def previous_submission(context: Context, actor: Actor, submission: SubmissionView) -> SubmissionView | None:
    this = aliased(Submission)
    query = (
        select(Submission.public_id)
        .join(this, this.public_id == submission.id)
        .where(Submission.enrolment_id == this.enrolment_id, Submission.exercise_id == this.exercise_id)
        .where(tuple_(Submission.received_at, Submission.id) < tuple_(this.received_at, this.id))
        .order_by(Submission.received_at.desc(), Submission.id.desc())
        .limit(1)
    )
    with context.reading() as session:
        previous = session.scalar(query)
    return get_submission(context, actor, previous) if previous else None
