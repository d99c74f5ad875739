"""What "solved" means, on students' pages and in insight alike."""

from sqlalchemy import case, exists
from sqlalchemy.orm import aliased

from grader.store.models import Submission
from grader.store.models.marks import Mark

_counted = aliased(Submission)
# Of a mark: the submission that counts has a full score, before any late penalty or override.
IS_SOLVED = case(
    (Mark.late_days == 0, Mark.earned == 1),  # which spares most marks a look at the submission
    else_=exists().where(_counted.id == Mark.submission_id, _counted.score == 1).correlate(Mark),
)
