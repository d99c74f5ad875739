"""Comments that a part's markers share, to use again. A marking holds a copy of the words."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import clean_text, is_id
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.marking.decisions import MAX_LINE_COMMENT_LENGTH
from grader.services.marking.markings import require_part
from grader.services.marks.hand_points import read_rubric
from grader.store.models.marking import Remark

MAX_REMARKS = 100  # for each part


@dataclass(frozen=True)
class RemarkView:
    id: int
    text: str


def list_remarks(exercise: ExerciseAccess, part: str) -> list[RemarkView]:
    exercise.course.require("read")
    with exercise.course.context.reading() as session:
        require_part(read_rubric(session, exercise.id), part)
        return remarks_in(session, exercise.id, part)


def add_remark(exercise: ExerciseAccess, part: str, text: str) -> RemarkView:
    """One with the same words is not added again."""
    exercise.course.require("grade", "read")
    with exercise.course.locked() as session:
        require_part(read_rubric(session, exercise.id), part)
        if not (text := clean_text("remark", text, MAX_LINE_COMMENT_LENGTH)):
            raise Invalid("remark", "The remark must not be empty.")
        kept = remarks_in(session, exercise.id, part)
        if same := next((remark for remark in kept if remark.text == text), None):
            return same
        if len(kept) >= MAX_REMARKS:
            raise Invalid("remark", f"A part may have {MAX_REMARKS} remarks. Delete one first.")
        session.add(row := Remark(exercise_id=exercise.id, part=part, text=text))
        exercise.course.audit(session, "added a remark for markers", exercise_id=exercise.id)
        session.flush()
        return RemarkView(row.id, row.text)


def delete_remark(exercise: ExerciseAccess, remark_id: int) -> None:
    exercise.course.require("grade", "read")
    with exercise.course.locked() as session:
        row = session.get(Remark, remark_id) if is_id(remark_id) else None
        if not row or row.exercise_id != exercise.id:
            raise NotFound("There is no such remark.")
        session.delete(row)
        exercise.course.audit(session, "deleted a remark for markers", exercise_id=exercise.id)


def remarks_in(session: Session, exercise_id: int, part: str) -> list[RemarkView]:
    query = select(Remark.id, Remark.text).filter_by(exercise_id=exercise_id, part=part).order_by(Remark.id)
    return [RemarkView(*row) for row in session.execute(query)]
