"""What "solved" means, on students' pages and in insight alike."""

from sqlalchemy import case, exists
from sqlalchemy.orm import aliased

from grader.store.models import Submission
from grader.store.models.marks import Mark

_counted = aliased(Submission)
# Of a mark: the submission that counts has a full automatic score, before any late penalty or override.
IS_SOLVED = case(
    # This spares most marks a look at the submission.
    ((Mark.late_days == 0) & Mark.by_hand.is_(None), Mark.earned == 1),
    else_=exists().where(_counted.id == Mark.submission_id, _counted.score == 1).correlate(Mark),
)
