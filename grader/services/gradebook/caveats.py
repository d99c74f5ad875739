"""Why the marks may not be final yet, for staff to read before they export."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import exists, func, select

from grader.services.access.course_access import CourseAccess
from grader.services.exercises.exercises import CURRENT_VERSION
from grader.services.exercises.proofs import Hold, list_holds
from grader.services.exercises.versions import OLDER, OUTDATES
from grader.services.gradebook import sheet
from grader.services.gradebook.gradebook import count_grader_errors
from grader.services.gradebook.sheet import ExerciseColumn
from grader.services.people import merging
from grader.store.models import Exercise, ExerciseVersion, Job, Result, Submission
from grader.store.models.marks import Mark

# From the few versions that were replaced, so that an exercise which never changed costs nothing.
_OUTDATED = (
    select(Exercise.id)
    .join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
    .join(OLDER, OUTDATES)
    .where(
        exists().where(
            Mark.exercise_id == OLDER.exercise_id,
            Submission.id == Mark.submission_id,
            Result.id == Submission.result_id,
            Result.version_id == OLDER.id,
        )
    )
)
_WAITING = (
    select(func.count())
    .join_from(Job, ExerciseVersion)
    .join(Exercise, Exercise.id == ExerciseVersion.exercise_id)
    .where(Job.submission_id.is_not(None), Job.regrade_id.is_(None))
)


@dataclass(frozen=True)
class Caveats:
    waiting: int  # submissions whose result will count once they are graded
    holds: Sequence[Hold]
    grader_errors: int
    outdated: Sequence[ExerciseColumn]  # exercises with a mark from a version that graded otherwise
    matches: int  # people who may be listed twice, or are unconfirmed. Told to those who can settle it.


def get_caveats(course: CourseAccess) -> Caveats:
    course.require("read")
    matches = merging.likely_matches(course) if "people" in course.rights else None
    with course.context.reading() as session:
        waiting = session.scalars(_WAITING.where(Exercise.course_id == course.id)).one()
        outdated = set(session.scalars(_OUTDATED.where(Exercise.course_id == course.id)))
        groups = sheet.read_groups(session, course.id)
    return Caveats(
        waiting=waiting,
        holds=list_holds(course),
        grader_errors=count_grader_errors(course),
        outdated=[column for group in groups for column in group.columns if column.id in outdated],
        matches=len(matches.pairs) + len(matches.unconfirmed) if matches else 0,
    )
