"""The submissions that count at an exercise. Those of staff, and of people who were removed, are left out."""

from sqlalchemy import and_, bindparam, select

from grader.store.models import Enrolment, Submission
from grader.store.models.marks import Mark

COUNTED = (
    select(Submission.public_id)
    .join_from(Mark, Submission, Submission.id == Mark.submission_id)
    .join(Enrolment, and_(Enrolment.id == Mark.enrolment_id, Enrolment.removed_at.is_(None)))
    .where(Mark.exercise_id == bindparam("exercise"), Enrolment.role == "student")
    .order_by(Mark.enrolment_id)
)
