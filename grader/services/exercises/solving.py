"""What "solved" means, on students' pages and in insight alike."""

from sqlalchemy import exists
from sqlalchemy.orm import aliased

from grader.store.models import Submission
from grader.store.models.marks import Mark

_counted = aliased(Submission)
# Of a mark: the submission that counts has a full score, before any late penalty or override.
IS_SOLVED = exists().where(_counted.id == Mark.submission_id, _counted.score == 1).correlate(Mark)
