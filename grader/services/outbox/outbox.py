"""Telling other systems of results and marks, in the transaction that made the change."""

from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import bindparam, exists, inspect, select
from sqlalchemy.event import listens_for
from sqlalchemy.orm import Session

from grader.engine.model.report import Report, student_view
from grader.services.access.confirmed_ids import CONFIRMED_ID
from grader.services.outbox import lms_scores, webhook_messages
from grader.store.models import Course, Enrolment, Exercise, Submission
from grader.store.models.lti import LinkedCourse
from grader.store.models.marks import Mark
from grader.store.models.outbox import Event, Webhook

_AUDIENCE = select(
    Exercise.course_id,
    exists()
    .where(Webhook.course_id == Exercise.course_id, Webhook.off_because.is_(None))
    .label("has_webhook"),
    exists().where(LinkedCourse.course_id == Exercise.course_id).label("has_lms"),
).where(Exercise.id == bindparam("exercise"))
_SUBJECT = (
    Course.slug.label("course"),
    Exercise.slug.label("exercise"),
    CONFIRMED_ID.label("student"),
    Enrolment.id.label("enrolment_id"),
    Enrolment.role,
)
_SUBMISSIONS = (
    select(Submission.id.label("key"), Submission.public_id.label("id"), *_SUBJECT, Submission.received_at)
    .join_from(Submission, Enrolment)
    .join_from(Submission, Exercise)
    .join_from(Exercise, Course)
    .where(Submission.id.in_(bindparam("submissions", expanding=True)))
    .order_by(Submission.id)
)
_GRADES = (
    select(
        *_SUBJECT,
        Mark.score,
        Exercise.points.label("max_points"),
        Exercise.assignment_id,
        Mark.late_days,
        Mark.overridden,
        Submission.public_id.label("submission_id"),
    )
    .join_from(Mark, Enrolment)
    .join_from(Mark, Exercise)
    .join_from(Exercise, Course)
    .outerjoin(Submission, Submission.id == Mark.submission_id)
    .where(Mark.exercise_id == bindparam("exercise"))
    .order_by(Mark.enrolment_id)
)


def results_counted(session: Session, exercise_id: int, reports: Mapping[int, Report]) -> None:
    """By submission."""

    def payloads() -> Iterator[dict[str, Any]]:
        for row in session.connection().execute(_SUBMISSIONS, {"submissions": list(reports)}).all():
            data = row._asdict()
            report = student_view(reports[data.pop("key")])
            yield data | {"status": "graded", "report": report.as_json()}

    _tell_webhooks(session, exercise_id, "submission.graded", payloads())


def marks_changed(session: Session, exercise_id: int, has_new_score: Mapping[int, bool]) -> None:
    """By enrolment. A mark with the same score may rest on another submission, whose time an LMS needs."""
    former_assignments = session.info.pop(("reweighed", exercise_id), None)
    is_reweighed = former_assignments is not None
    if not (has_new_score or is_reweighed):
        return
    if _audience(session, exercise_id).has_lms:
        owed = lms_scores.owed(session)
        if is_reweighed:
            owed.exercises.add(exercise_id)
            owed.assignments.update(former_assignments)
        else:
            owed.marked.add(exercise_id)
            owed.marked_students.update(has_new_score)
    students = [student for student, is_new in has_new_score.items() if is_new]
    if students or is_reweighed:
        grades = _grades(session, exercise_id, students, and_all_marked=is_reweighed)
        _tell_webhooks(session, exercise_id, "grade.changed", grades)


@listens_for(Exercise, "after_update")
def _note_new_worth(_mapper: object, _connection: object, exercise: Exercise) -> None:
    """Other points or another assignment change grades, though no score. `marks.refresh` then sends them."""
    state = inspect(exercise)
    points, assignment = state.attrs.points.history, state.attrs.assignment_id.history
    if state.session and (points.has_changes() or assignment.has_changes()):
        former = state.session.info.setdefault(("reweighed", exercise.id), set())
        former.update(filter(None, assignment.deleted))


def _audience(session: Session, exercise_id: int) -> Any:
    """The one statement that a course with no integration pays for."""
    name = "audience", exercise_id
    if name not in session.info:
        session.info[name] = session.connection().execute(_AUDIENCE, {"exercise": exercise_id}).one()
    return session.info[name]


def _tell_webhooks(
    session: Session, exercise_id: int, event: Event, payloads: Iterator[dict[str, Any]]
) -> None:
    """The payloads are made only if someone listens."""
    course_id, has_webhook, _ = _audience(session, exercise_id)
    if has_webhook and (webhook_ids := webhook_messages.subscribers(session, course_id, event)):
        webhook_messages.add(session, course_id, webhook_ids, event, payloads, exercise_id)


def _grades(
    session: Session, exercise_id: int, students: list[int], *, and_all_marked: bool
) -> Iterator[dict[str, Any]]:
    chosen = Mark.enrolment_id.in_(students)
    query = _GRADES.where(chosen | Mark.score.is_not(None) if and_all_marked else chosen)
    for row in session.connection().execute(query, {"exercise": exercise_id}).all():
        yield row._asdict() | {"points": None if row.score is None else round(row.score * row.max_points, 6)}
