"""When results are withheld, and what goes out as that ends."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, update

from grader.engine.model.report import grader_error
from grader.services.access.course_access import get_course
from grader.services.accounts import personal_data
from grader.services.assignments import assignments
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.assignments.extensions import ExtensionGrant, set_extension
from grader.services.assignments.withheld_results import release_closed, set_released
from grader.services.authoring import regrades
from grader.services.core.errors import Conflict
from grader.services.courses.audit_log import list_entries
from grader.services.exercises.exercises import list_exercises
from grader.services.gradebook.student_work import get_work
from grader.services.queue import jobs
from grader.services.submissions.submissions import get_submission
from grader.services.submissions.submitting import submit
from grader.store.models import Result, Submission
from grader.store.models.assignments import Assignment
from grader.store.models.outbox import Delivery
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import count_rows, grade_next, on_both_databases
from tests.fixtures.people import as_instructor
from tests.fixtures.processes import Serve, grader_environment, wait_until
from tests.services.lti.test_passback import Link, on_canvas

NOW = datetime.now(UTC)
EXAM = AssignmentSettings(
    "Exam", is_draft=False, closes_at=NOW + timedelta(days=1), max_attempts=3, hidden_results="after_close"
)


def assign(room, **changes):
    return assignments.create_assignment(as_instructor(room), replace(EXAM, **changes), {"double": 10}).id


def change(room, exam, **changes):
    assignments.update_assignment(as_instructor(room), exam, replace(EXAM, **changes), {"double": 10})


def let_it_close(room):
    """As time would, with nobody to notice."""
    with room.context.writing() as session:
        session.execute(update(Submission).values(received_at=NOW - timedelta(hours=2)))
        session.execute(update(Assignment).values(closes_at=NOW - timedelta(hours=1)))


def shown(room, submission, actor=None, full=False):
    return get_submission(room.context, actor or room.student, submission.id, full=full).report


def standing(room):
    [summary] = list_exercises(get_course(room.context, room.student, room.slug))
    return summary


def events(room):
    with room.context.reading() as session:
        bodies = session.scalars(
            select(Delivery.body).where(Delivery.body.is_not(None)).order_by(Delivery.id)
        )
        messages = [json.loads(body) for body in bodies]
    return [(each["type"], each["data"].get("report", each["data"])["score"]) for each in messages]


@on_both_databases
@on_canvas
def test_marks_go_out_after_each_students_own_close(
    lms_context, classroom, strict_lms, receiver, grade_queued, deliver
):
    link, exam, late = Link(classroom, strict_lms), assign(classroom), classroom.enrol()
    cell = link.add_column(assignment_id=exam)
    receiver.subscribe(classroom)
    later = ExtensionGrant(closes_at=NOW + timedelta(days=2))
    set_extension(link.staff, exam, classroom.enrolment_id(late), later)
    first, second = classroom.submit(classroom.student, scoring(3)), classroom.submit(late, scoring(2))
    grade_queued()
    release_closed(lms_context)
    deliver()
    report = shown(classroom, first)
    assert (report.verdict, report.score, [case.name for case in report.cases]) == (
        "passed",
        None,
        ["case 1"],
    )
    assert shown(classroom, first, classroom.assistant, full=True).score == 0.75
    staffs = get_work(link.staff, link.student, "double").mark.cell
    assert (staffs.points, staffs.is_withheld) == (7.5, True)
    records = personal_data.export(link.staff, link.student).records
    assert (
        not records["results"] and records["submissions"][0]["score"] is records["marks"][0]["score"] is None
    )
    assert events(classroom) == [("submission.graded", None)] * 2 and not strict_lms.scores

    let_it_close(classroom)
    for _ in range(2):
        release_closed(lms_context)
    deliver()
    assert (shown(classroom, first).score, shown(classroom, second, late).score) == (0.75, None)
    assert events(classroom)[2:] == [("submission.graded", 0.75), ("grade.changed", 0.75)]
    assert strict_lms.grades[cell] == 75

    set_released(link.staff, exam, True)
    assert shown(classroom, second, late).score == 0.5
    assert list_entries(link.staff).items[0].action == "released the results of \u201cExam\u201d"
    set_released(link.staff, exam, False)
    assert (shown(classroom, first).score, shown(classroom, second, late).score) == (0.75, None)

    set_extension(link.staff, exam, link.student, later)
    deliver()
    assert shown(classroom, first).score is None and strict_lms.grades[cell] is None


def test_the_verdict_comes_before_any_hidden_case_runs(classroom, sandbox):
    assign(classroom)
    sent = classroom.submit(classroom.student, scoring(2))
    grade_next(classroom.context, sandbox)
    assert shown(classroom, sent).verdict == "passed"
    assert shown(classroom, sent, classroom.instructor, full=True) is None

    # Even our own fault on a hidden case tells nothing.
    jobs.finish(classroom.context, jobs.claim_next(classroom.context), grader_error("The checker failed."))
    assert (shown(classroom, sent).verdict, standing(classroom).attempts_left) == ("passed", 2)


def test_a_waiting_request_gets_only_the_visible_report(classroom, grading):
    assign(classroom)
    context = classroom.context
    sent = submit(context, classroom.student, classroom.slug, "double", scoring(2), wait=30)
    assert (sent.is_withheld, sent.report.score, len(sent.report.cases)) == (True, None, 1)
    assert get_submission(context, classroom.instructor, sent.id, wait=30, full=True).report.score == 0.5
    assert submit(context, classroom.instructor, classroom.slug, "double", scoring(2), wait=30).report.score


def test_only_code_that_no_case_can_run_keeps_its_attempt(classroom, grade_queued):
    assign(classroom)
    broken = classroom.submit(classroom.student, b"def solve(")
    skipped = classroom.submit(classroom.student, b"1 / 0\ndef solve(n): return 0")
    grade_queued()
    assert [shown(classroom, each).verdict for each in (broken, skipped)] == ["invalid", "failed"]
    assert standing(classroom).attempts_left == 2
    let_it_close(classroom)
    release_closed(classroom.context)
    assert (shown(classroom, skipped).verdict, standing(classroom).attempts_left) == ("invalid", 3)


def test_turning_it_on_and_off_after_work_has_come(classroom, grade_queued):
    practice = classroom.submit(classroom.student, scoring(1))
    exam = assign(classroom, hidden_results="shown")
    graded = classroom.submit(classroom.student, scoring(2))
    grade_queued()
    with pytest.raises(Conflict):
        set_released(as_instructor(classroom), exam, True)
    queued = classroom.submit(classroom.student, scoring(4))
    change(classroom, exam, hidden_results="after_release")
    grade_queued()
    assert shown(classroom, graded) == shown(classroom, queued) and shown(classroom, graded).is_withheld
    assert shown(classroom, practice).score == 0.25
    let_it_close(classroom)
    release_closed(classroom.context)
    summary = standing(classroom)
    assert (summary.mark, summary.best_score, summary.is_solved) == (None, None, False)
    change(classroom, exam, hidden_results="shown")
    assert standing(classroom).mark.points == 10 and shown(classroom, graded).score == 0.5


@on_both_databases
def test_a_regrade_updates_the_visible_report_and_shows_no_more(classroom, grade_queued):
    assign(classroom)
    staff, wrong = as_instructor(classroom), DOUBLE | {"solution.py": b"def solve(n): return 3 * n"}
    classroom.add_exercise("double", wrong)
    previewed = classroom.submit(classroom.student, scoring(2))
    grade_queued()
    missed = classroom.submit(classroom.student, scoring(3))
    classroom.add_exercise("double", DOUBLE)
    regrade = regrades.start(staff, "double")
    grade_queued()
    assert [shown(classroom, each).verdict for each in (previewed, missed)] == ["failed"] * 2
    regrades.apply(staff, "double", regrade)
    grade_queued()
    for each, score in (previewed, 0.5), (missed, 0.75):
        report = shown(classroom, each)
        assert (report.verdict, report.score, len(report.cases)) == ("passed", None, 1)
        assert shown(classroom, each, classroom.instructor, full=True).score == score
    assert count_rows(classroom.context, Result) == 4


def test_a_running_server_releases_results_by_itself(classroom, grade_queued, launch, tmp_path):
    assign(classroom)
    sent = classroom.submit(classroom.student, scoring(2))
    grade_queued()
    launch(Serve(tmp_path / "serve.log", env=grader_environment(data_dir=tmp_path / "data")))
    assert shown(classroom, sent).score is None
    let_it_close(classroom)
    wait_until(lambda: shown(classroom, sent).score == 0.5, "the release")
