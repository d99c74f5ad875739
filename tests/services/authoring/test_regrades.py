import json

import pytest
from sqlalchemy import select

from grader.engine.model.report import grader_error
from grader.services.access.course_access import get_course
from grader.services.authoring import regrades
from grader.services.authoring.regrade_status import get_status
from grader.services.core import paging
from grader.services.core.context import Context
from grader.services.core.errors import Conflict, Forbidden, NotFound
from grader.services.gradebook import overrides
from grader.services.gradebook.caveats import get_caveats
from grader.services.gradebook.submission_records import get_record
from grader.services.ops import metrics
from grader.services.queue import jobs
from grader.services.submissions.submissions import get_submission
from grader.store.models import Job, Result, Submission
from grader.store.models.audit import AuditEntry
from grader.store.models.marks import Mark
from grader.store.models.outbox import Delivery
from grader.store.models.submissions import Lane
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import at_once, count_rows, grade_next, on_both_databases, on_postgresql
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.hand_ins import notebook, picture
from tests.fixtures.regrades import FIXED, as_instructor, publish_fix


@pytest.fixture
def fixed(classroom, grade_queued):
    """The fix takes `student` from 50% to 100%, and `other` the opposite way."""
    classroom.other = classroom.enrol(name="Other")
    classroom.sent = classroom.submit(classroom.student, scoring(2)).id
    classroom.submit(classroom.other, scoring(4))
    grade_queued()
    publish_fix(classroom)
    return classroom


@pytest.fixture
def where(classroom):
    return as_instructor(classroom)


def column(classroom, attribute, order):
    with classroom.context.reading() as session:
        return session.scalars(select(attribute).order_by(order)).all()


def marks_of(classroom):
    return column(classroom, Mark.score, Mark.enrolment_id)


def fail_next(context, lane):
    jobs.finish(context, jobs.claim_next(context, lane), grader_error("The disk was full."))


def test_a_large_notebook_is_regraded(classroom, where, grade_queued):
    work = notebook("# md:Mine", "1 / 0", scoring(2).decode(), outputs=[picture(2**20)])
    classroom.submit(classroom.student, [("work.ipynb", work)])
    grade_queued()
    assert marks_of(classroom) == [0.5]
    publish_fix(classroom)
    regrade_id = regrades.start(*where)
    grade_queued()
    regrades.apply(*where, regrade_id)
    assert marks_of(classroom) == [1]


@on_both_databases
def test_a_preview_changes_nothing_until_it_is_applied(fixed, where, context, sandbox, grade_queued):
    seen = get_submission(context, fixed.student, fixed.sent)
    assert get_status(*where).outdated == 2
    regrade_id = regrades.start(*where)
    assert get_submission(context, fixed.student, fixed.sent) == seen
    assert grade_next(context, sandbox)
    preview = get_status(*where).preview
    assert (preview.state, preview.done, preview.total, preview.effect) == ("running", 1, 2, None)
    with pytest.raises(Conflict, match="not finished"):
        regrades.apply(*where, regrade_id)

    grade_queued()
    effect = get_status(*where).preview.effect
    assert [(each.before, each.after, each.gain) for each in effect.changes.items] == [
        (10, 5, -5),
        (5, 10, 5),
    ]
    assert (effect.rises, effect.falls, effect.unchanged, effect.missed) == (1, 1, 0, 0)
    assert (marks_of(fixed), get_submission(context, fixed.student, fixed.sent)) == ([0.5, 1], seen)

    stored = column(fixed, Result.id, Result.id)
    assert regrades.apply(*where, regrade_id) == 2
    assert (marks_of(fixed), count_rows(context, Job)) == ([1, 0.5], 0)
    assert column(fixed, Submission.result_id, Submission.id) == stored[2:]
    assert get_submission(context, fixed.student, fixed.sent).report.verdict == "passed"
    assert [result.score for result in get_record(where[0], fixed.sent).results] == [1, 0.5]
    assert (get_status(*where).outdated, get_status(*where).preview) == (0, None)
    assert column(fixed, AuditEntry.action, AuditEntry.id)[-1] == "applied a regrade of 2 submissions"
    with pytest.raises(Conflict, match="nothing"):
        regrades.start(*where)


@on_both_databases
def test_discarding_stops_the_jobs_and_leaves_no_trace(fixed, where, context, sandbox):
    totals = metrics.result_totals(context)
    regrade_id = regrades.start(*where)
    assert grade_next(context, sandbox)
    assert metrics.result_totals(context).verdicts == totals.verdicts
    in_hand = jobs.claim_next(context, Lane.BULK)
    regrades.discard(*where, regrade_id)
    with pytest.raises(jobs.LeaseLost):
        jobs.finish(context, in_hand, grader_error("late"))
    assert (marks_of(fixed), count_rows(context, Job), count_rows(context, Result)) == ([0.5, 1], 0, 2)
    assert regrades.start(*where) != regrade_id
    with pytest.raises(NotFound):
        regrades.discard(*where, regrade_id)


@on_both_databases
def test_applying_covers_what_the_preview_missed(classroom, where, context, sandbox):
    students = [classroom.student, *(classroom.enrol() for _ in range(3))]
    for student in students:
        classroom.submit(student, scoring(2))
    assert grade_next(context, sandbox)
    publish_fix(classroom)
    regrade_id = regrades.start(*where)
    assert grade_next(context, sandbox)  # against the old version
    in_hand, waiting = jobs.claim_next(context), jobs.claim_next(context)
    assert grade_next(context, sandbox)  # the preview
    jobs.give_back(context, waiting)
    assert get_status(*where).preview.effect.missed == 3

    regrades.apply(*where, regrade_id)
    assert (marks_of(classroom), get_status(*where).catching_up) == ([1, 0.5], 1)
    with pytest.raises(jobs.LeaseLost):
        jobs.finish(context, in_hand, grader_error("late"))
    while grade_next(context, sandbox):
        pass
    assert marks_of(classroom) == [1] * 4


def test_an_override_stays(fixed, where, grade_queued):
    overrides.set_override(where[0], fixed.enrolment_id(fixed.other), "double", points=9, reason="Agreed")
    regrade_id = regrades.start(*where)
    grade_queued()
    effect = get_status(*where).preview.effect
    assert [(each.after, each.override, each.gain) for each in effect.changes.items] == [
        (10, None, 5),
        (5, 9, 0),
    ]
    assert (effect.falls, effect.unchanged) == (0, 1)
    regrades.apply(*where, regrade_id)
    assert marks_of(fixed) == [1, 0.9]


def test_the_preview_shows_a_mark_that_would_go_and_comes_in_pages(fixed, where, grade_queued, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 1)
    fixed.add_exercise("double", exercise_files(case(call="renamed()", returns="1")))
    regrades.start(*where)
    grade_queued()
    first = get_status(*where).preview.effect
    second = get_status(*where, cursor=first.changes.next_cursor).preview.effect
    found = [
        (each.before, each.after, each.attempts_after) for each in first.changes.items + second.changes.items
    ]
    assert (found, second.changes.next_cursor) == ([(10, None, 0), (5, None, 0)], None)
    with pytest.raises(NotFound):
        get_status(*where, cursor="9" * 18)


@on_both_databases
def test_publishing_again_makes_a_preview_stale(fixed, where, context, grade_queued):
    stale = regrades.start(*where)
    grade_queued()
    fixed.add_exercise("double", exercise_files(case(call="solve(1)", returns="1")))
    assert get_status(*where).preview.state == "stale"
    with pytest.raises(Conflict, match="published again"):
        regrades.apply(*where, stale)
    regrades.start(*where)
    assert (get_status(*where).preview.total, count_rows(context, Result)) == (2, 2)


@on_both_databases
def test_only_a_change_that_could_change_a_verdict_is_owed_a_regrade(classroom, where, grade_queued):
    def owed_after(files):
        classroom.add_exercise("double", files)
        outdated = get_status(*where).outdated
        assert bool(get_caveats(where[0]).outdated) == bool(outdated)
        return outdated

    def with_manifest(old, new):
        assert old in DOUBLE["exercise.toml"]
        return DOUBLE | {"exercise.toml": DOUBLE["exercise.toml"].replace(old, new)}

    classroom.submit(classroom.student, scoring(2))
    grade_queued()
    for teaching in (
        DOUBLE | {"statement.md": b"Clearer.", "lesson.toml": b'hints = ["Add."]'},
        DOUBLE | {"solution.py": b"def solve(n): return n + n", "starter.py": b"def solve(n): ..."},
        with_manifest(b'"case 2"', b'"two"\nhint = "Try 2."'),
    ):
        assert owed_after(teaching) == 0
    with pytest.raises(Conflict, match="nothing"):
        regrades.start(*where)
    for grading in (
        FIXED,
        with_manifest(b"solve(4)", b"solve(5)"),
        with_manifest(b'"case 2"', b'"case 2"\npoints = 3'),
        DOUBLE | {"exercise.toml": DOUBLE["exercise.toml"] + b"\n[limits]\ncpu_seconds = 2"},
        DOUBLE | {"exercise.toml": DOUBLE["exercise.toml"] + b"\n[forbid]\nloops = true"},
        DOUBLE | {"checker.py": b"def check(given, got, expected): return got == expected"},
    ):
        assert owed_after(grading) == 1
    assert owed_after(DOUBLE) == 0  # back as it was


def test_a_preview_outlives_a_new_statement(fixed, where, grade_queued):
    regrade_id = regrades.start(*where)
    grade_queued()
    fixed.add_exercise("double", FIXED | {"statement.md": b"Clearer."})
    assert get_status(*where).preview.state == "ready"
    regrades.apply(*where, regrade_id)
    assert (marks_of(fixed), get_status(*where).outdated) == ([1, 0.5], 0)


@on_both_databases
def test_a_failure_in_a_preview_keeps_the_real_result(fixed, where, context, grade_queued):
    regrade_id = regrades.start(*where)
    fail_next(context, Lane.BULK)
    grade_queued()
    effect = get_status(*where).preview.effect
    assert (effect.grader_errors, effect.missed, [each.name for each in effect.changes.items]) == (
        1,
        0,
        ["Other"],
    )
    assert regrades.apply(*where, regrade_id) == 1
    assert (marks_of(fixed), count_rows(context, Job), get_status(*where).outdated) == ([0.5, 0.5], 0, 1)


def test_a_failure_in_catching_up_keeps_the_real_result(classroom, where, context, sandbox, grade_queued):
    for _ in range(2):
        classroom.submit(classroom.student, scoring(4))
    assert grade_next(context, sandbox)
    publish_fix(classroom)
    regrade_id = regrades.start(*where)
    grade_queued()
    regrades.apply(*where, regrade_id)
    fail_next(context, Lane.BULK)
    assert column(classroom, Submission.verdict, Submission.id) == ["failed", "passed"]
    assert (count_rows(context, Job), get_status(*where).outdated) == (0, 1)


def test_work_that_only_waits_against_an_older_version_can_be_regraded(classroom, where, grade_queued):
    classroom.submit(classroom.student, scoring(2))
    publish_fix(classroom)
    assert get_status(*where).outdated == 1
    regrades.apply(*where, regrades.start(*where))
    grade_queued()
    assert marks_of(classroom) == [1]


@on_both_databases
def test_grader_errors_are_graded_again_with_no_new_version(fixed, where, context, grade_queued):
    fixed.submit(fixed.student, scoring(3))
    fail_next(context, Lane.NEW)
    assert get_status(*where).grader_errors == 1
    regrade_id = regrades.start(*where, only_errors=True)
    grade_queued()
    assert regrades.apply(*where, regrade_id) == 1
    assert (marks_of(fixed), count_rows(context, Job), get_status(*where).grader_errors) == ([0.75, 1], 0, 0)


def test_webhooks_hear_only_of_what_is_applied(fixed, where, context, receiver, grade_queued):
    receiver.subscribe(fixed)
    regrade_id = regrades.start(*where)
    grade_queued()
    assert count_rows(context, Delivery) == 0
    regrades.apply(*where, regrade_id)
    events = [json.loads(body) for body in column(fixed, Delivery.body, Delivery.id)]
    assert [event["type"] for event in events] == ["submission.graded"] * 2 + ["grade.changed"] * 2
    assert [event["data"]["report"]["score"] for event in events[:2]] == [1, 0.5]


def test_a_regrade_survives_a_restart(fixed, where, context, sandbox):
    regrade_id = regrades.start(*where)
    assert grade_next(context, sandbox)
    context.close()
    with Context(context.settings) as fixed.context:
        assert grade_next(fixed.context, sandbox)
        regrades.apply(*as_instructor(fixed), regrade_id)
        assert marks_of(fixed) == [1, 0.5]


@on_postgresql
def test_of_several_who_press_at_once_one_wins(fixed, where, grade_queued):
    started = at_once(lambda _: regrades.start(*where), 4)
    (regrade_id,) = [each for each in started if not isinstance(each, Conflict)]
    grade_queued()
    applied = at_once(lambda _: regrades.apply(*where, regrade_id), 4)
    assert [each for each in applied if not isinstance(each, NotFound)] == [2]


@on_both_databases
def test_only_this_exercises_instructors_may(fixed, where, context, new_classroom):
    regrade_id, elsewhere = regrades.start(*where), new_classroom("other")
    for actor, refusal in (fixed.assistant, Forbidden), (elsewhere.instructor, NotFound):
        for act in get_status, regrades.start:
            with pytest.raises(refusal):
                act(get_course(context, actor, "algebra"), "double")
    for act in regrades.apply, regrades.discard:
        with pytest.raises(Forbidden):
            act(get_course(context, fixed.student, "algebra"), "double", regrade_id)
        with pytest.raises(NotFound):
            act(*as_instructor(elsewhere), regrade_id)
        with pytest.raises(NotFound):
            act(*where, 10**30)
