from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from sqlalchemy import select, text, update

from grader.services.access import course_access
from grader.services.access.course_access import get_course
from grader.services.access.rights import RIGHTS_OF_ROLE, Actor, Scope
from grader.services.accounts import administration
from grader.services.core.context import Context
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.courses import course_removal
from grader.services.courses.course_admin import change_course, copy_course, create_course, delete_course
from grader.services.exercises import exercises
from grader.services.marks import marks
from grader.services.people import enrolments
from grader.services.submissions import runs, submissions
from grader.store.models import Course, Enrolment, Exercise, ExerciseVersion, Job, Submission, User
from grader.store.models.assignments import Assignment
from grader.store.models.audit import AuditEntry
from grader.store.models.marks import Mark
from grader.store.models.outbox import Delivery
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import at_once, count_rows, on_both_databases, on_postgresql
from tests.fixtures.processes import wait_until


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def assign(classroom, **deadlines):
    with classroom.context.writing() as session:
        session.add(assignment := Assignment(course_id=classroom.id, title="Week 1", **deadlines))
        session.flush()
        exercise = session.get_one(Exercise, classroom.exercise_id)
        exercise.assignment_id, exercise.points, exercise.position = assignment.id, 7, 3


def test_who_may_create_a_course(context, classroom):
    made = create_course(context, classroom.instructor, title="Álgebra II: '26", time_zone="america/new york")
    assert (made.slug, made.time_zone, made.solutions) == ("algebra-ii-26", "America/New_York", "after_close")
    assert made.rights == RIGHTS_OF_ROLE["instructor"]
    assert create_course(context, Actor("token", is_admin=True), title="Other").slug == "other"
    scoped = replace(classroom.instructor, scope=Scope(classroom.id, RIGHTS_OF_ROLE["instructor"]))
    removed = classroom.enrol("instructor")
    with context.writing() as session:
        enrolments.of_user(session, classroom.id, removed.user_id).removed_at = utc(2025, 1, 1)
    for actor in classroom.assistant, classroom.student, scoped, removed:
        with pytest.raises(Forbidden):
            create_course(context, actor, title="Mine")
    with pytest.raises(Forbidden):
        copy_course(get_course(context, scoped, "algebra"), title="Mine")


def test_bad_input_names_its_field(context, classroom):
    for action, field, values in (
        (create_course, "title", [" ", "a\0b"]),
        (create_course, "slug", ["new", "Algebra", "a/b", "x" * 61]),
        (create_course, "time_zone", ["", "../UTC", "Mars/Olympus"]),
        (change_course, "solutions", ["sometimes"]),
        (change_course, "page", ["x" * 100_001, "```plot\ntitle = 1\n```"]),
        (copy_course, "days", [10**30]),
    ):
        for value in values:
            who = context, classroom.instructor
            where = who if action is create_course else [get_course(*who, "algebra")]
            with pytest.raises(Invalid) as refused:
                action(*where, **{"title": "Fine", field: value})
            assert refused.value.field == field
    assert [course.title for course in course_access.list_courses(context, classroom.instructor)] == [
        "Algebra"
    ]


def test_only_what_changed_is_audited(context, classroom):
    for _ in range(2):
        change_course(
            get_course(context, classroom.instructor, "algebra"), title="Algebra", page="", solutions="never"
        )
    with context.reading() as session:
        assert session.scalars(select(AuditEntry.action)).all() == ["set when solutions open: never"]


@on_both_databases
def test_a_new_zone_recounts_late_days(context, classroom, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    grade_queued()
    assign(classroom, due_at=utc(2025, 10, 25, 12), late_penalty=0.1, counts_practice=True)
    with context.writing() as session:  # 24.5 hours late, on the night when Paris's clocks go back
        session.execute(update(Submission).values(received_at=utc(2025, 10, 26, 12, 30)))
        marks.refresh(session, classroom.exercise_id)
        assert session.scalar(select(Mark.score)) == 0.8
    change_course(get_course(context, classroom.instructor, "algebra"), time_zone="Europe/Paris")
    with context.reading() as session:
        assert session.scalars(select(Mark.score)).one() == 0.9


@on_both_databases
def test_a_copy_has_current_exercises_and_draft_assignments_at_the_same_clock_times(context, classroom):
    classroom.submit(classroom.student, scoring(4))
    classroom.add_exercise("double", DOUBLE | {"statement.md": b"Newer."})
    assign(classroom, due_at=utc(2025, 10, 1, 21, 59), max_attempts=3, counts="last", late_penalty=0.2)
    change_course(
        get_course(context, classroom.instructor, "algebra"), time_zone="Europe/Paris", page="Welcome."
    )

    copy = copy_course(get_course(context, classroom.instructor, "algebra"), title="Spring", days=126)

    assert course_access.get_course_page(get_course(context, classroom.instructor, "spring")) == "Welcome."
    assert (
        exercises.get_exercise(get_course(context, classroom.instructor, "spring"), "double").built.statement
        == "Newer."
    )
    with context.reading() as session:
        query = select(Exercise, Assignment).join(Assignment).join(ExerciseVersion)
        exercise, draft = session.execute(query.where(Exercise.course_id == copy.id)).one()
        people = session.scalars(select(Enrolment.user_id).filter_by(course_id=copy.id)).all()
    assert (exercise.points, exercise.position, draft.course_id) == (7, 3, copy.id)
    assert (draft.is_draft, draft.opens_at, draft.due_at) == (True, None, utc(2026, 2, 4, 22, 59))
    assert (draft.max_attempts, draft.counts, draft.late_penalty) == (3, "last", 0.2)
    assert (people, count_rows(context, Submission)) == ([classroom.instructor.user_id], 1)


@on_both_databases
def test_deleting_takes_the_work_and_the_roster_but_no_account_or_other_course(
    context, classroom, new_classroom, grade_queued
):
    other = new_classroom("other")
    users = count_rows(context, User)
    for room in classroom, other:
        room.submit(room.student, scoring(4))
    grade_queued()
    classroom.submit(classroom.student, scoring(1))
    with context.writing() as session:
        for number in range(25):
            enrolments.add(session, classroom.id, f"Student {number}")
    for actor, typed, error in (
        (classroom.instructor, "other", Invalid),
        (classroom.assistant, "algebra", Forbidden),
        (other.instructor, "algebra", NotFound),
    ):
        with pytest.raises(error):
            delete_course(get_course(context, actor, "algebra"), confirmation=typed)

    delete_course(get_course(context, classroom.instructor, "algebra"), confirmation=" Algebra ")

    assert course_access.list_courses(context, classroom.instructor) == []
    assert [count_rows(context, model) for model in (User, Enrolment, Submission, Mark)] == [users, 3, 1, 1]


@on_both_databases
def test_a_large_course_is_out_of_reach_at_once_and_is_removed_after_a_restart(
    context, classroom, admin, receiver, grade_queued, monkeypatch
):
    monkeypatch.setattr(course_removal, "STEPS_IN_THE_REQUEST", 1)
    monkeypatch.setattr(course_removal, "SUBMISSIONS_AT_ONCE", 1)
    receiver.subscribe(classroom)
    join_token = course_access.get_course(context, admin, "algebra").join_token
    for _ in range(3):
        graded = classroom.submit(classroom.student, scoring(4))
    run = runs.start_run(context, classroom.student, "algebra", "double", scoring(4))
    grade_queued()
    classroom.submit(classroom.student, scoring(1))
    assert count_rows(context, Delivery) > 0

    delete_course(get_course(context, classroom.instructor, "algebra"), confirmation="algebra")

    assert [count_rows(context, model) for model in (Submission, Job, Delivery)] == [3, 0, 0]
    assert [course.slug for course in course_access.list_courses(context, admin)] == ["starter"]
    assert administration.get_user(context, admin, classroom.student.user_id)[1] == []
    for ask in (
        lambda: course_access.get_course(context, admin, "algebra"),
        lambda: course_access.course_to_join(context, join_token),
        lambda: classroom.submit(classroom.student, scoring(4)),
        lambda: submissions.get_submission(context, classroom.student, graded.id),
        lambda: submissions.get_submission(context, classroom.instructor, graded.id),
        lambda: submissions.get_submission(context, admin, graded.id),
        lambda: runs.get_run(context, Actor("LMS", is_admin=True, token_id=1), run.id),
    ):
        with pytest.raises(NotFound):
            ask()
    create_course(context, classroom.instructor, title="Algebra")

    context.close()
    with Context(context.settings) as restarted:
        assert at_once(lambda _: course_removal.remove_some(restarted), 2) == [True, True]
        assert count_rows(restarted, Submission) == 1
        with closing(course_removal.keep_removing(restarted)):
            wait_until(lambda: count_rows(restarted, Course) == 2)
        assert [count_rows(restarted, model) for model in (Submission, Mark, Enrolment)] == [0, 0, 1]
        assert not course_removal.remove_some(restarted)


@on_postgresql
def test_deleting_does_not_deadlock_with_a_new_students_first_attempt(context, classroom, admin):
    def is_waiting():
        waits = "datname = current_database() AND wait_event_type = 'Lock'"
        with context.reading() as session:
            return session.scalar(text(f"SELECT count(*) FROM pg_stat_activity WHERE {waits}"))

    with ThreadPoolExecutor(1) as pool:
        with context.writing() as session:  # as a submission for an unknown id does, under a cap
            student = enrolments.find_or_enrol(session, classroom.id, "s-1")
            deleting = pool.submit(
                delete_course, get_course(context, admin, "algebra"), confirmation="algebra"
            )
            wait_until(is_waiting)
            marks.lock(session, classroom.exercise_id, student)
            with pytest.raises(NotFound):
                exercises.get_exercise(get_course(context, admin, "algebra"), "double")
        deleting.result()
    assert count_rows(context, Course) == 1
