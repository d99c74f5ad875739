"""What the submission that counts earned in each part, before any late penalty or override.

Cases' points are scaled to the exercise's, so a submission's subtotals add up to its score in points.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from grader.engine.model.subtotals import PartPoints
from grader.store.models import Exercise, Result, Submission
from grader.store.models.marks import Mark

_COUNTED = (
    select(Mark.enrolment_id, Mark.exercise_id, Exercise.points, Result.subtotals)
    .join_from(Mark, Exercise)
    .join(Submission, Submission.id == Mark.submission_id)
    .join(Result, Result.id == Submission.result_id)
    .where(Result.subtotals.is_not(None))
)


class PartColumn(NamedTuple):
    """A part of the current version."""

    name: str
    title: str
    points: float


class Subtotal(NamedTuple):
    earned: float
    points: float  # what the part was worth in the version that graded it


def part_columns(stored: PartPoints | None, exercise_points: float) -> tuple[PartColumn, ...]:
    total = sum(points for _, _, points in stored or ())
    return tuple(
        PartColumn(name, title, points / total * exercise_points) for name, title, points in stored or ()
    )


def read_subtotals(
    session: Session, exercise_ids: Sequence[int], *where: ColumnElement[bool]
) -> Iterator[tuple[int, int, dict[str, Subtotal]]]:
    """An enrolment, an exercise and its subtotals by name. `where` chooses among the marks."""
    if not exercise_ids:
        return
    query = _COUNTED.where(Mark.exercise_id.in_(exercise_ids), *where)
    for enrolment_id, exercise_id, worth, stored in session.connection().execute(query).all():
        assert stored is not None
        scale = worth / sum(points for _, _, points in stored)
        found = {name: Subtotal(earned * scale, points * scale) for name, earned, points in stored}
        yield enrolment_id, exercise_id, found
