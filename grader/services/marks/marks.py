"""The one writer of marks. Whatever changes a result, a deadline or an override calls `refresh`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Integer, and_, bindparam, insert, select, update
from sqlalchemy.orm import Session

from grader.services.core.mark_locks import lock as lock
from grader.services.marks.deadlines import DEADLINE_COLUMNS, OWN_EXTENSION, Deadlines, deadlines_of
from grader.services.outbox.outbox import ExerciseOutbox
from grader.store.models import Course, Enrolment, Exercise, Submission
from grader.store.models.assignments import Assignment, Extension
from grader.store.models.base import now
from grader.store.models.marks import Mark, Override
from grader.store.transaction import Transaction


class MarkValues(NamedTuple):
    """The columns of a mark."""

    score: float | None = None
    earned: float | None = None
    overridden: bool = False
    submission_id: int | None = None
    late_days: int = 0
    attempts: int = 0


class MarkUpdate(NamedTuple):
    enrolment_id: int
    before: MarkValues | None
    after: MarkValues


_Attempt = tuple[int, datetime, float, bool]  # submission, received at, score, whether practice
_ROWS_AT_ONCE = 500

_EXERCISE, _STUDENT = bindparam("exercise", type_=Integer), bindparam("student", type_=Integer)
_STORED = [getattr(Mark, name).label(f"stored_{name}") for name in MarkValues._fields]
_PEOPLE = (
    select(Enrolment.id, Override.score.label("override"), *DEADLINE_COLUMNS, *_STORED)
    .join_from(Exercise, Course)
    .join(Enrolment, Enrolment.course_id == Course.id)
    .outerjoin(Assignment, Assignment.id == Exercise.assignment_id)
    .outerjoin(Extension, OWN_EXTENSION)
    .outerjoin(Override, and_(Override.exercise_id == Exercise.id, Override.enrolment_id == Enrolment.id))
    .outerjoin(Mark, and_(Mark.exercise_id == Exercise.id, Mark.enrolment_id == Enrolment.id))
    .where(Exercise.id == _EXERCISE)
)
_WORK = select(
    Submission.enrolment_id, Submission.id, Submission.received_at, Submission.score, Submission.is_practice
).where(Submission.exercise_id == _EXERCISE)
_ONE_PERSON, _OWN_WORK = (
    _PEOPLE.where(Enrolment.id == _STUDENT),
    _WORK.where(Submission.enrolment_id == _STUDENT),
)
_ADD = insert(Mark).values(exercise_id=_EXERCISE, enrolment_id=_STUDENT)
_REPLACE = update(Mark).where(Mark.exercise_id == _EXERCISE, Mark.enrolment_id == _STUDENT)


def refresh(session: Transaction, exercise_id: int, enrolment_id: int | None = None) -> None:
    """Bring one student's mark, or everyone's, in line with the facts as this transaction sees them."""
    session.flush()
    lock(session, exercise_id, enrolment_id)
    ExerciseOutbox(session, exercise_id).marks_changed(write_marks(session, exercise_id, enrolment_id))


def reassign(session: Transaction, exercise: Exercise, assignment_id: int | None, points: float) -> None:
    """Move an exercise into or out of an assignment, or change its points. The caller holds `lock`."""
    former = exercise.assignment_id, exercise.points
    exercise.assignment_id, exercise.points = assignment_id, points
    if former == (assignment_id, points):
        refresh(session, exercise.id)
    else:
        session.flush()
        ExerciseOutbox(session, exercise.id).worth_changed(write_marks(session, exercise.id), former[0])


def write_marks(session: Session, exercise_id: int, enrolment_id: int | None = None) -> dict[int, bool]:
    """The caller holds `lock`, and passes what this gives to `ExerciseOutbox.marks_changed`."""
    changes = list(_changes(session, exercise_id, enrolment_id, {}))
    for statement, is_new in (_ADD, True), (_REPLACE, False):
        rows = [
            {"exercise": exercise_id, "student": student, "updated_at": now(), **after._asdict()}
            for student, before, after in changes
            if (before is None) is is_new
        ]
        if rows:
            session.connection().execute(statement, rows)
    has_new_score = {}
    for student, stored, after in changes:
        before = stored or MarkValues()
        if (before.score, before.submission_id) != (after.score, after.submission_id):
            has_new_score[student] = before.score != after.score
    return has_new_score


def preview(session: Session, exercise_id: int, scores: Mapping[int, float | None]) -> list[MarkUpdate]:
    """What would change if these submissions, by id, had these scores."""
    return list(_changes(session, exercise_id, None, scores))


def _changes(
    session: Session, exercise_id: int, enrolment_id: int | None, scores: Mapping[int, float | None]
) -> Iterator[MarkUpdate]:
    connection, names = session.connection(), {"exercise": exercise_id, "student": enrolment_id}
    people, work = (_PEOPLE, _WORK) if enrolment_id is None else (_ONE_PERSON, _OWN_WORK)
    attempts: dict[int, list[_Attempt]] = defaultdict(list)
    for rows in connection.execute(work, names).partitions(_ROWS_AT_ONCE):
        for student, submission_id, received_at, stored_score, is_practice in rows:
            if (score := scores.get(submission_id, stored_score)) is not None:
                attempts[student].append((submission_id, received_at, score, is_practice))
    known: dict[tuple[Any, ...], Deadlines] = {}  # Most of a class has the same.
    for person in connection.execute(people, names).all():
        student, override, stored = person[0], person[1], person[-len(_STORED) :]
        if (columns := person[2 : -len(_STORED)]) not in known:
            known[columns] = deadlines_of(person)
        before = None if stored[-1] is None else MarkValues._make(stored)
        after = _calculate(known[columns], attempts[student], override)
        if after != (before or MarkValues()):
            yield MarkUpdate(student, before, after)


def _calculate(deadlines: Deadlines, attempts: list[_Attempt], override: float | None) -> MarkValues:
    """One student's mark, with the late penalty. The attempt limit was enforced as the work came in."""
    earned, counted, late_days, is_last = None, None, 0, deadlines.counts == "last"
    # In the order of their ids, which a clock that is stepped back does not upset.
    for submission_id, received_at, score, is_practice in sorted(attempts, reverse=is_last):
        # Of equal scores, the earliest is the best. A penalty only ever lowers one.
        if earned is not None and (is_last or score <= earned):
            continue
        if deadlines.leaves_out(is_practice) or deadlines.is_closed(received_at):
            continue
        days = deadlines.late_days(received_at)
        penalised = deadlines.after_penalty(score, days)
        if earned is None or penalised > earned:
            earned, counted, late_days = penalised, submission_id, days
    shown = earned if override is None else override
    return MarkValues(shown, earned, override is not None, counted, late_days, len(attempts))
