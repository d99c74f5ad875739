"""The one writer of marks. Whatever changes a result, a deadline or an override calls `refresh`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Integer, and_, bindparam, insert, select, update
from sqlalchemy.orm import Session

from grader.services import outbox
from grader.services.mark_locks import lock as lock
from grader.services.terms import OWN_EXTENSION, TERMS_COLUMNS, Terms, terms_of
from grader.store.models import Course, Enrolment, Exercise, Submission
from grader.store.models.assignments import Assignment, Extension
from grader.store.models.base import now
from grader.store.models.marks import Mark, Override


class Standing(NamedTuple):
    """The columns of a mark."""

    score: float | None = None
    earned: float | None = None
    overridden: bool = False
    submission_id: int | None = None
    late_days: int = 0
    attempts: int = 0


class Change(NamedTuple):
    enrolment_id: int
    before: Standing | None
    after: Standing


class _Attempt(NamedTuple):
    submission_id: int
    received_at: datetime
    score: float
    is_practice: bool


_EXERCISE, _STUDENT = bindparam("exercise", type_=Integer), bindparam("student", type_=Integer)
_STORED = [getattr(Mark, name).label(f"stored_{name}") for name in Standing._fields]
_PEOPLE = (
    select(Enrolment.id, Override.score.label("override"), *TERMS_COLUMNS, *_STORED)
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


def refresh(session: Session, exercise_id: int, enrolment_id: int | None = None) -> list[Change]:
    """Bring one student's mark, or everyone's, in line with the facts as this transaction sees them."""
    session.flush()
    lock(session, exercise_id, enrolment_id)
    return refresh_locked(session, exercise_id, enrolment_id)


def refresh_locked(session: Session, exercise_id: int, enrolment_id: int | None = None) -> list[Change]:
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
        before = stored or Standing()
        if (before.score, before.submission_id) != (after.score, after.submission_id):
            has_new_score[student] = before.score != after.score
    outbox.marks_changed(session, exercise_id, has_new_score)
    return changes


def preview(session: Session, exercise_id: int, scores: Mapping[int, float | None]) -> list[Change]:
    """What would change if these submissions, by id, had these scores."""
    return list(_changes(session, exercise_id, None, scores))


def _changes(
    session: Session, exercise_id: int, enrolment_id: int | None, scores: Mapping[int, float | None]
) -> Iterator[Change]:
    connection, names = session.connection(), {"exercise": exercise_id, "student": enrolment_id}
    people, work = (_PEOPLE, _WORK) if enrolment_id is None else (_ONE_PERSON, _OWN_WORK)
    attempts = defaultdict(list)
    for student, submission_id, received_at, stored_score, is_practice in connection.execute(work, names):
        if (score := scores.get(submission_id, stored_score)) is not None:
            attempts[student].append(_Attempt(submission_id, received_at, score, is_practice))
    for person in connection.execute(people, names).all():
        before, after = _stored(person), _standing(terms_of(person), attempts[person.id], person.override)
        if after != (before or Standing()):
            yield Change(person.id, before, after)


def _stored(person: Any) -> Standing | None:
    return None if person.stored_attempts is None else Standing(*person[-len(_STORED) :])


def _standing(terms: Terms, attempts: list[_Attempt], override: float | None) -> Standing:
    """The cap is held as submissions come in, so every one that was accepted in time may count."""
    candidates = []
    for attempt in sorted(attempts, key=lambda attempt: (attempt.received_at, attempt.submission_id)):
        if not (terms.leaves_out(attempt.is_practice) or terms.is_closed(attempt.received_at)):
            late_days = terms.late_days(attempt.received_at)
            candidates.append(
                (terms.after_penalty(attempt.score, late_days), attempt.submission_id, late_days)
            )
    if not candidates:
        return Standing(score=override, overridden=override is not None, attempts=len(attempts))
    # Of equal scores, the earliest is the best.
    counted = candidates[-1] if terms.counts == "last" else max(candidates, key=lambda found: found[0])
    earned, submission_id, late_days = counted
    score = earned if override is None else override
    return Standing(score, earned, override is not None, submission_id, late_days, len(attempts))
