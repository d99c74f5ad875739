"""Large hand-ins as they were sent, with their notebooks' text and outputs."""

from datetime import datetime, timedelta

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from grader.engine.hand_in.files import HandIn
from grader.services.core.context import Context
from grader.services.core.errors import TooLarge
from grader.services.submissions.submissions import SubmissionView
from grader.store.models import Submission
from grader.store.models.submissions import Original

MAX_BYTES_A_DAY = 200 * 2**20  # for each student in each course


def as_sent(context: Context, submission: SubmissionView) -> HandIn:
    """It may take tens of MiB, so read it only to show or download it. Whoever has the view may."""
    query = select(Original.source).join(Submission).where(Submission.public_id == submission.id)
    with context.reading() as session:
        return HandIn.unpack(session.scalar(query) or submission.source)


def keep(session: Session, submission_id: int, enrolment_id: int, at: datetime, original: bytes) -> None:
    query = (
        select(func.sum(func.length(Original.source)))  # Neither database reads a value for its length.
        .join(Submission)
        .where(Submission.enrolment_id == enrolment_id, Submission.received_at > at - timedelta(days=1))
    )
    if (session.scalar(query) or 0) + len(original) > MAX_BYTES_A_DAY:
        raise TooLarge(
            "files",
            f"A student may submit {MAX_BYTES_A_DAY // 2**20} MiB of large notebooks in 24 hours. "
            "Clear your notebook's outputs, save it and submit it again. This used no attempt.",
        )
    session.connection().execute(insert(Original), {"submission_id": submission_id, "source": original})
