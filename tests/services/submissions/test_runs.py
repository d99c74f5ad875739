from contextlib import closing

import pytest
from sqlalchemy import update

from grader.engine.grading.grade import MAX_CALL_LENGTH
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.core.errors import NotFound, TooLarge
from grader.services.queue.jobs import RUNS_KEPT_FOR, prune_runs
from grader.services.queue.scheduler import Scheduler
from grader.services.submissions.runs import get_run, start_run
from grader.services.submissions.submitting import submit
from grader.store.models import Result, Submission
from grader.store.models.base import now
from grader.store.models.submissions import Run
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, on_both_databases
from tests.fixtures.processes import wait_until


@on_both_databases
def test_a_run_queues_like_a_submission_but_is_none(context, student, grade_queued):
    submit(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    queued = start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE, call=" \n")
    assert (queued.status, queued.place, queued.call) == ("queued", 2, None)
    assert get_run(context, student, queued.id) == queued
    grade_queued()
    report = get_run(context, student, queued.id).report
    assert (report.verdict, report.score, {case.visible for case in report.cases}) == ("passed", None, {True})
    assert count_rows(context, Submission) == count_rows(context, Result) == 1


@on_both_databases
def test_a_typed_call_is_run_even_if_it_is_slow_or_not_text(context, student, grading):
    slow = "__import__('time').sleep(0.2) or len('é') + 41"
    run = start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE, call=slow, wait=60)
    assert (run.call, run.report.cases[0].returned) == (slow, "42")
    run = start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE, call="\0\ud800", wait=60)
    assert run.report.verdict == "failed"


def test_a_run_is_its_authors_alone_and_has_limits(context, student, admin):
    run = start_run(context, admin, *SIGMOID_RELU, RIGHT_SOURCE)
    for run_id in (run.id, "\0", "\ud800"):
        with pytest.raises(NotFound):
            get_run(context, student, run_id)
    for source, call in ((b"#" * (MAX_SOURCE_BYTES + 1), None), (b"", "1" * (MAX_CALL_LENGTH + 1))):
        with pytest.raises(TooLarge):
            start_run(context, student, *SIGMOID_RELU, source, call=call)
    assert count_rows(context, Run) == 1


@on_both_databases
def test_runs_are_pruned_once_answered_and_a_day_old(context, student, sandbox, grade_queued):
    start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    with context.writing() as session:
        session.execute(update(Run).values(received_at=now() - RUNS_KEPT_FOR))
    fresh = start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    prune_runs(context)
    assert count_rows(context, Run) == 2
    grade_queued()
    with closing(Scheduler(context, sandbox, slots=1)):
        wait_until(lambda: count_rows(context, Run) == 1)
    assert get_run(context, student, fresh.id).report
