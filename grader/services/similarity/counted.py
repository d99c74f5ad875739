"""The submissions that count at an exercise. Those of staff, and of people who were removed, are left out."""

from sqlalchemy import bindparam, select

from grader.services.marking.counting import IS_CURRENT_STUDENT
from grader.store.models import Enrolment, Submission
from grader.store.models.marks import Mark

COUNTED = (
    select(Submission.public_id)
    .join_from(Mark, Submission, Submission.id == Mark.submission_id)
    .join(Enrolment, Enrolment.id == Mark.enrolment_id)
    .where(Mark.exercise_id == bindparam("exercise"), IS_CURRENT_STUDENT)
    .order_by(Mark.enrolment_id)
)
