"""What markings are worth under an exercise's current rubric."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from grader.engine.model.rubrics import Rubric
from grader.services.marks.rule import HandMarks
from grader.store.models import Exercise, Submission
from grader.store.models.marking import Marking

_RUBRIC = select(Exercise.rubric, Exercise.marks_released_at).where(Exercise.id == bindparam("exercise"))
_MARKED = select(Marking.submission_id, Marking.points)
_OF_ALL = _MARKED.where(Marking.exercise_id == bindparam("exercise")).order_by(Marking.part)
_OF_ONE = (
    _MARKED.join(Submission)
    .where(Submission.exercise_id == bindparam("exercise"), Submission.enrolment_id == bindparam("student"))
    .order_by(Marking.part)
)
_REVALUE = update(Marking).where(
    Marking.submission_id == bindparam("submission"), Marking.part == bindparam("name")
)


def rubric_from(stored: dict[str, Any] | None) -> Rubric | None:
    return Rubric.model_validate(stored) if stored else None


def read_rubric(session: Session, exercise_id: int) -> Rubric | None:
    return rubric_from(session.scalar(_RUBRIC, {"exercise": exercise_id}))


def read_hand_marks(session: Session, exercise_id: int, enrolment_id: int | None) -> HandMarks | None:
    connection, names = session.connection(), {"exercise": exercise_id, "student": enrolment_id}
    stored, released_at = connection.execute(_RUBRIC, names).one()
    if not (rubric := rubric_from(stored)):
        return None
    points: dict[int, list[float]] = defaultdict(list)
    for submission_id, earned in connection.execute(_OF_ALL if enrolment_id is None else _OF_ONE, names):
        if earned is not None:
            points[submission_id].append(earned)
    return HandMarks(rubric, released_at is not None, points)


def points_of(
    rubric: Rubric | None, part: str, items: Sequence[str], adjustment: float, is_finished: bool
) -> float | None:
    """None returns it to the queue. So an item that is renamed or removed never just stops counting."""
    found = rubric.part(part) if rubric else None
    is_whole = is_finished and found and all(name in found.items for name in items)
    return found.earned(items, adjustment) if found and is_whole else None


def count_lost(session: Session, exercise_id: int) -> int:
    """Finished markings that rest on what the rubric no longer has."""
    query = select(func.count()).select_from(Marking)
    return session.scalars(query.filter_by(exercise_id=exercise_id, is_finished=True, points=None)).one()


def revalue(session: Session, exercise_id: int, rubric: Rubric | None) -> None:
    """The caller holds `marks.lock` on the exercise, and then refreshes its marks."""
    decided = Marking.part, Marking.items, Marking.adjustment, Marking.is_finished
    query = select(Marking.submission_id, Marking.points, *decided).filter_by(exercise_id=exercise_id)
    rows = [
        {"submission": submission_id, "name": part, "points": points}
        for submission_id, before, part, items, adjustment, is_finished in session.execute(query)
        if (points := points_of(rubric, part, items, adjustment, is_finished)) != before
    ]
    if rows:
        session.connection().execute(_REVALUE, rows)
