"""Which hand marks a student may see, as tests for queries."""

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from grader.services.marks.withholding import MAY_SHOW_MARKINGS
from grader.store.models import Exercise, Submission
from grader.store.models.marking import Marking
from grader.store.models.marks import Mark

_exercise, _counted = aliased(Exercise), aliased(Submission)
# Of a submission.
HAND_MARKS_ARE_OUT = MAY_SHOW_MARKINGS & (
    exists()
    .where(_exercise.id == Submission.exercise_id, _exercise.marks_released_at.is_not(None))
    .correlate(Submission)
)
# Of a mark and its exercise: the public id of the submission that counts, if it has hand marks to see.
MARKED_SUBMISSION = (
    select(_counted.public_id)
    .where(Exercise.marks_released_at.is_not(None), _counted.id == Mark.shown_submission_id)
    .where(exists().where(Marking.submission_id == _counted.id, Marking.points.is_not(None)))
    .correlate(Mark, Exercise)
    .scalar_subquery()
)
