"""Which of an exercise's versions grade alike, so that only a change that matters is owed a regrade."""

import msgpack
from sqlalchemy import ColumnElement, Select, and_, select, true
from sqlalchemy.orm import aliased

from grader.judging.exercise import Exercise as BuiltExercise
from grader.services.text import digest
from grader.store.models import ExerciseVersion

OLDER = aliased(ExerciseVersion)
# Joins a version to the earlier ones whose results it might not give.
OUTDATES: ColumnElement[bool] = and_(
    OLDER.exercise_id == ExerciseVersion.exercise_id,
    OLDER.id < ExerciseVersion.id,
    (OLDER.grading_digest == ExerciseVersion.grading_digest).is_not(true()),
)


def grading_digest(built: BuiltExercise) -> str:
    """Of all but the teaching, so that a field that is added later counts until it is named here."""
    facts = built.model_dump(exclude={"title", "statement", "starter", "mistakes", "lesson"})
    for case in facts["cases"]:
        del case["name"], case["hint"]
    # The plot's call runs the student's code ahead of the hidden cases, and so may change what they find.
    plot = built.lesson.plot and (built.lesson.plot.call, built.lesson.plot.xs)
    return digest(msgpack.packb([facts, plot]))


def outdated_by(version_id: int) -> Select[int]:
    return (
        select(OLDER.id).join_from(ExerciseVersion, OLDER, OUTDATES).where(ExerciseVersion.id == version_id)
    )
