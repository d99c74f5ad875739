"""What the submission that counts earned in each part, before any late penalty or override.

Cases' and rubrics' points are scaled to the exercise's, so the subtotals add up to the score in points.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from grader.engine.model.rubrics import Rubric
from grader.engine.model.subtotals import NO_PART, PartPoints, Subtotals
from grader.store.models import Exercise, Result, Submission
from grader.store.models.marking import Marking
from grader.store.models.marks import Mark


class PartColumn(NamedTuple):
    """A part of the current version."""

    name: str
    title: str
    points: float


class Subtotal(NamedTuple):
    earned: float | None  # None while it awaits hand marks
    points: float  # what the part was worth in the version that graded it


def part_columns(stored: PartPoints | None, exercise_points: float) -> tuple[PartColumn, ...]:
    total = sum(points for _, _, points in stored or ())
    return tuple(
        PartColumn(name, title, points / total * exercise_points) for name, title, points in stored or ()
    )


def read_subtotals(
    session: Session, rubrics: Mapping[int, Rubric | None], chosen: ColumnElement[bool], for_staff: bool
) -> Iterator[tuple[int, int, dict[str, Subtotal]]]:
    """An enrolment, an exercise and its subtotals by name, for the exercises that `rubrics` names."""
    if not rubrics:
        return
    counted = Mark.submission_id if for_staff else Mark.shown_submission_id
    chosen &= Mark.exercise_id.in_(list(rubrics))
    by_hand: dict[int | None, dict[str, float | None]] = defaultdict(dict)
    if any(rubrics.values()):
        marked = select(Marking.submission_id, Marking.part, Marking.points).where(chosen)
        marked = marked.join_from(Mark, Marking, Marking.submission_id == counted)
        if not for_staff:
            marked = marked.join_from(Mark, Exercise).where(Exercise.marks_released_at.is_not(None))
        for marked_id, part, points in session.connection().execute(marked):
            by_hand[marked_id][part] = points
    query = (
        select(Mark.enrolment_id, Mark.exercise_id, Exercise.points, counted, Result.score, Result.subtotals)
        .join_from(Mark, Exercise)
        .join(Submission, Submission.id == counted)
        .join(Result, Result.id == Submission.result_id)
        .where(chosen)
    )
    for student, exercise_id, worth, submission_id, score, stored in (
        session.connection().execute(query).all()
    ):
        if rubric := rubrics[exercise_id]:
            automatic = _scaled(stored or [(NO_PART, score or 0, 1)], worth * rubric.automatic / rubric.total)
            yield student, exercise_id, _with_hand_marks(automatic, rubric, by_hand[submission_id], worth)
        elif stored:
            yield student, exercise_id, _scaled(stored, worth)


def _scaled(stored: Subtotals, worth: float) -> dict[str, Subtotal]:
    scale = worth / (sum(points for _, _, points in stored) or 1)
    return {name: Subtotal(earned * scale, points * scale) for name, earned, points in stored}


def _with_hand_marks(
    automatic: dict[str, Subtotal], rubric: Rubric, by_hand: Mapping[str, float | None], worth: float
) -> dict[str, Subtotal]:
    found, scale = dict(automatic), worth / rubric.total
    for part in rubric.parts:
        (earned, points), given = found.get(part.name, (0, 0)), by_hand.get(part.name)
        found[part.name] = Subtotal(
            None if given is None else (earned or 0) + given * scale, points + part.points * scale
        )
    return found
