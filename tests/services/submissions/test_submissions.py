from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.engine.model.report import student_view
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.accounts import tokens
from grader.services.core import paging, wakeups
from grader.services.core.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from grader.services.exercises import exercises
from grader.services.submissions import waiting
from grader.services.submissions.submissions import get_submission, own_history
from grader.services.submissions.submitting import submit
from grader.store.models import Course, Enrolment, Job, Submission, User
from tests.fixtures.context import (
    RIGHT_SOURCE,
    SIGMOID_RELU,
    at_once,
    count_rows,
    on_both_databases,
    starter_exercise,
)
from tests.fixtures.processes import wait_until

pytestmark = on_both_databases
WRONG_SOURCE = b"def solve(x):\n    print('\\0\\ud800')\n    return [float('nan'), 10**400]\n"


@pytest.fixture
def lms(context):
    return tokens.actor_for_token(context, tokens.create_admin_token(context, "lms"))


def test_a_submission_is_queued_then_graded(context, student, grade_queued):
    queued = submit(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    assert (queued.status, queued.report) == ("queued", None)
    assert get_submission(context, student, queued.id) == queued
    grade_queued()
    graded = get_submission(context, student, queued.id)
    assert (graded.status, graded.report.verdict, graded.report.score) == ("graded", "passed", 1)


def test_the_source_is_kept_as_sent(context, student, grading):
    sent = RIGHT_SOURCE.decode().replace("\n", "\r\n").encode("utf-16")
    view = submit(context, student, *SIGMOID_RELU, sent, wait=60)
    assert (view.source, view.report.verdict) == (sent, "passed")


def test_only_staff_who_ask_get_the_full_report(context, student, admin, grading):
    view = submit(context, student, *SIGMOID_RELU, WRONG_SOURCE, wait=60)
    full = get_submission(context, admin, view.id, full=True).report
    assert view.report == get_submission(context, admin, view.id).report == student_view(full) != full
    with pytest.raises(Forbidden):
        get_submission(context, student, view.id, full=True)


def test_classmates_and_other_courses_staff_see_nothing(context, student, new_student):
    view = submit(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    with context.writing() as session:
        session.add_all(
            [course := Course(slug="other", title="Other", join_token="t"), user := User(name="T")]
        )
        session.flush()
        session.add(Enrolment(course_id=course.id, user_id=user.id, role="instructor"))
    classmate, outsider = new_student(2), Actor(user.name, is_admin=False, user_id=user.id)

    for actor in (classmate, outsider):
        with pytest.raises(NotFound):
            get_submission(context, actor, view.id)
    assert own_history(starter_exercise(context, classmate)).items == []
    with pytest.raises(NotFound):
        submit(context, outsider, *SIGMOID_RELU, RIGHT_SOURCE, student="student-1")
    with pytest.raises(Forbidden):
        submit(context, classmate, *SIGMOID_RELU, RIGHT_SOURCE, student="student-1")


def test_history_and_best_score_are_ones_own(context, student, admin, grade_queued, monkeypatch):
    for source in (RIGHT_SOURCE, WRONG_SOURCE, b"def"):
        submit(context, student, *SIGMOID_RELU, source)
    submit(context, admin, *SIGMOID_RELU, WRONG_SOURCE)
    grade_queued()
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)

    first = own_history(starter_exercise(context, student))
    second = own_history(starter_exercise(context, student), cursor=first.next_cursor)
    assert [[entry.verdict for entry in page.items] for page in (first, second)] == [
        ["invalid", "failed"],
        ["passed"],
    ]
    assert second.next_cursor is None
    with pytest.raises(NotFound):
        own_history(starter_exercise(context, admin), cursor=first.next_cursor)
    for actor, best in ((student, 1), (admin, 0)):
        listed = exercises.list_exercises(get_course(context, actor, "starter"))
        assert {exercise.slug: exercise.best_score for exercise in listed}["sigmoid-relu"] == best


def test_bad_input_is_refused_and_stores_nothing(context, lms):
    with pytest.raises(TooLarge):
        submit(context, lms, *SIGMOID_RELU, b"#" * (MAX_SOURCE_BYTES + 1), student="s")
    for student in (None, " ", "a\0b", "\ud800", "x" * 256):
        with pytest.raises(Invalid, match="student"):
            submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student=student)
    for name in ("missing", "\0", "\ud800", "9" * 10_000):
        with pytest.raises(NotFound):
            submit(context, lms, "starter", name, RIGHT_SOURCE, student="s")
        with pytest.raises(NotFound):
            submit(context, lms, name, "sigmoid-relu", RIGHT_SOURCE, student="s")
        with pytest.raises(NotFound):
            get_submission(context, lms, name)
    assert count_rows(context, Submission) == count_rows(context, User) == 0


def test_racing_first_submissions_enrol_once(context, lms):
    views = at_once(lambda _: submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student=" 007 "), 8)
    assert {view.student for view in views} == {"007"}
    assert [count_rows(context, model) for model in (User, Enrolment, Submission)] == [1, 1, 8]


def test_racing_retries_are_one_submission(context, lms):
    def send(_):
        return submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student="s", idempotency_key="key")

    assert len({view.id for view in at_once(send, 8)}) == 1
    assert count_rows(context, Submission) == count_rows(context, Job) == 1


def test_a_key_is_its_callers_and_fits_one_request(context, lms, admin):
    first = submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student="s", idempotency_key="\0")
    for source, student in ((WRONG_SOURCE, "s"), (RIGHT_SOURCE, "another")):
        with pytest.raises(Conflict):
            submit(context, lms, *SIGMOID_RELU, source, student=student, idempotency_key="\0")
    assert (
        submit(context, admin, *SIGMOID_RELU, RIGHT_SOURCE, student="s", idempotency_key="\0").id != first.id
    )


def test_a_wait_ends_with_no_result(context, lms):
    view = submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student="s", wait=0.01)
    assert view.status == get_submission(context, lms, view.id, wait=0.01).status == "queued"


def test_waiters_are_capped_and_woken_by_the_result(context, lms, grade_queued, monkeypatch):
    monkeypatch.setattr(wakeups, "MAX_WAITERS", 1)
    monkeypatch.setattr(waiting, "RECHECK_SECONDS", 60)
    with ThreadPoolExecutor(1) as pool:
        waiter = pool.submit(submit, context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student="s", wait=60)
        wait_until(lambda: count_rows(context, Job))
        assert submit(context, lms, *SIGMOID_RELU, RIGHT_SOURCE, student="s", wait=60).status == "queued"
        assert not waiter.done()
        grade_queued()
        assert waiter.result(timeout=30).status == "graded"
