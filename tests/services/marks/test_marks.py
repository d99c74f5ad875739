from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import delete, update

from grader.services.access import course_access
from grader.services.accounts import accounts
from grader.services.core.errors import Forbidden, NotFound
from grader.services.exercises.exercises import get_exercise
from grader.services.marks import marks
from grader.services.marks.deadlines import Deadlines
from grader.services.submissions import submissions
from grader.store.models import Exercise, Submission, User
from grader.store.models.assignments import Assignment, Extension
from grader.store.models.marks import Mark, Override
from tests.fixtures.classroom import scoring
from tests.fixtures.context import at_once, grade_next, on_both_databases, on_postgresql
from tests.services.assignments.test_assignments import assign as assign_double

DUE = datetime(2030, 3, 1, 12, tzinfo=UTC)
DAY = timedelta(days=1)


def mark_of(classroom):
    with classroom.context.reading() as session:
        return session.get(Mark, (classroom.enrolment_id(classroom.student), classroom.exercise_id))


@on_both_databases
def test_a_mark_follows_results_terms_extensions_and_overrides(context, classroom, grade_queued):
    student = classroom.enrolment_id(classroom.student)
    sent = [
        (scoring(2), DUE),
        (scoring(4), DUE + DAY / 2),
        (scoring(1), DUE + 3 * DAY),
        (b"?", DUE + 4 * DAY),
    ]
    for source, at in sent:
        public_id = classroom.submit(classroom.student, source).id
        with context.writing() as session:
            session.execute(
                update(Submission).filter_by(public_id=public_id).values(received_at=at, is_practice=False)
            )
    grade_queued()
    assert (mark_of(classroom).score, mark_of(classroom).attempts) == (1, 3)

    def after(change):
        with context.writing() as session:
            change(session)
            marks.refresh(session, classroom.exercise_id)
        return mark_of(classroom).score

    def assign(session):
        session.add(Assignment(id=1, course_id=classroom.id, title="One", due_at=DUE, late_penalty=0.1))
        session.flush()
        session.get_one(Exercise, classroom.exercise_id).assignment_id = 1

    def deadlines(**values):
        return lambda session: session.execute(update(Assignment).values(**values))

    assert after(assign) == 0.9
    assert after(deadlines(counts="last")) == 0.175
    assert after(deadlines(closes_at=DUE)) == 0.5
    assert after(lambda s: s.add(Extension(assignment_id=1, enrolment_id=student, due_at=DUE + DAY))) == 1
    assert after(deadlines(due_at=DUE + 3 * DAY, closes_at=None)) == 0.25  # the extension is now the earlier
    assert (
        after(lambda s: s.add(Override(enrolment_id=student, exercise_id=classroom.exercise_id, score=0)))
        == 0
    )
    assert after(lambda session: session.execute(delete(Mark))) == 0
    assert (mark_of(classroom).earned, mark_of(classroom).overridden) == (0.25, True)


def test_a_result_is_hidden_with_its_exercise(context, classroom):
    sent = classroom.submit(classroom.student, scoring(1))
    with context.writing() as session:
        session.get_one(Exercise, classroom.exercise_id).is_practice = False
    assert submissions.get_submission(context, classroom.assistant, sent.id).id == sent.id
    with pytest.raises(NotFound):
        submissions.get_submission(context, classroom.student, sent.id)


@on_postgresql
def test_results_that_land_together_all_reach_the_mark(context, sandbox, classroom):
    for quarters in [1, 2, 4, 3] * 2:
        classroom.submit(classroom.student, scoring(quarters))
    assert at_once(lambda _: grade_next(context, sandbox), 8) == [True] * 8
    assert (mark_of(classroom).score, mark_of(classroom).attempts) == (1, 8)


@pytest.mark.parametrize("due_day", [datetime(2030, 3, 30, 23, 59), datetime(2030, 10, 26, 23, 59)], ids=str)
def test_a_late_day_is_a_calendar_day_across_a_clock_change(due_day):
    due = due_day.replace(tzinfo=ZoneInfo("Europe/Berlin"))
    deadlines = Deadlines("Europe/Berlin", due_at=due.astimezone(UTC))
    second = timedelta(seconds=1)
    moments = [due, due + second, due + DAY, due + DAY + second, due + 400 * DAY]
    assert [deadlines.late_days(moment.astimezone(UTC)) for moment in moments] == [0, 1, 1, 2, 400]


def test_a_vouched_for_session_has_one_role_in_one_course_even_for_an_administrator(
    context, classroom, admin
):
    in_starter = course_access.get_course(context, admin, "starter")
    own = classroom.submit(admin, scoring(1))
    with context.reading() as session:
        vouched = accounts.course_scoped_actor(session.get_one(User, admin.user_id), classroom.id, "student")
    actor = accounts.actor_for_session(context, accounts.start_session(context, vouched))
    assert [(course.slug, course.rights) for course in course_access.list_courses(context, actor)] == [
        ("algebra", {"learn"})
    ]
    with pytest.raises(NotFound):
        course_access.get_course(context, actor, "starter")
    with pytest.raises(Forbidden):
        accounts.join_course(context, actor, in_starter.join_token)
    with pytest.raises(Forbidden):
        submissions.get_submission(context, actor, own.id, full=True)


@on_both_databases
def test_the_last_submission_is_the_last_to_arrive_whatever_the_clock_said(context, classroom, grade_queued):
    assign_double(classroom, counts="last")
    sent = [classroom.submit(classroom.student, scoring(quarters)).id for quarters in (1, 3)]
    with context.writing() as session:
        stepped_back = datetime.now(UTC) - timedelta(hours=1)
        session.execute(update(Submission).filter_by(public_id=sent[1]).values(received_at=stepped_back))
    grade_queued()
    assert mark_of(classroom).score == 0.75
    course = course_access.get_course(context, classroom.student, classroom.slug)
    assert [entry.id for entry in submissions.own_history(get_exercise(course, "double")).items] == sent[::-1]
