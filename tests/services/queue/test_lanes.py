from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import exists, select

from grader.engine.model.report import Report
from grader.services.access.rights import Actor
from grader.services.queue import jobs
from grader.services.queue.lanes import enqueue_regrades, start_over
from grader.services.submissions.submissions import get_submission
from grader.services.submissions.submitting import submit
from grader.store.models import ExerciseVersion, Job, Result, Submission
from grader.store.models.submissions import Lane
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, grade_next, on_both_databases
from tests.fixtures.processes import wait_until

LMS = Actor("lms", is_admin=True)
PASSED = Report(verdict="passed", score=1, message="")


def send(context, student, source=RIGHT_SOURCE, wait=0):
    return submit(context, LMS, *SIGMOID_RELU, source, student=student, wait=wait)


def serve_one(context, lane=Lane.NEW):
    claim = jobs.claim_next(context, lane)
    jobs.finish(context, claim, PASSED)
    return claim.public_id


def queued(context):
    with context.reading() as session:
        query = select(Job.lane, Job.tries, Job.lease.is_not(None)).order_by(Job.id)
        return [tuple(row) for row in session.execute(query)]


def regrade_all(context):
    """Against a new version, whose id it gives."""
    with context.writing() as session:
        old = session.scalar(
            select(ExerciseVersion).join(Submission, Submission.exercise_id == ExerciseVersion.exercise_id)
        )
        new = ExerciseVersion(
            exercise_id=old.exercise_id, title=old.title, files_key=old.files_key, built_key=old.built_key
        )
        session.add(new)
        session.flush()
        start_over(session, new.exercise_id, new.id)
        enqueue_regrades(session, ~exists().where(Job.submission_id == Submission.id), new.id)
    return new.id


@on_both_databases
def test_students_take_turns_and_each_is_told_their_true_place(context):
    hog = [send(context, "hog").id for _ in range(5)]
    late = [send(context, student) for student in ("a", "b", "a")]
    assert [view.place for view in late] == [3, 4, 6]
    line = [*hog[:2], late[0].id, late[1].id, hog[2], late[2].id, *hog[3:]]
    assert [get_submission(context, LMS, id).place for id in line] == list(range(1, 9))

    assert jobs.claim_next(context).public_id == line[0]
    assert [get_submission(context, LMS, id).place for id in line[:3]] == [None, 1, 2]
    assert [serve_one(context) for _ in line[1:]] == line[1:]
    assert get_submission(context, LMS, line[1]).place is None


@on_both_databases
def test_a_stream_of_newcomers_starves_nobody(context):
    keen = {send(context, "keen").id for _ in range(3)}
    served = set()
    for number in range(8):
        send(context, f"newcomer-{number}")
        served.add(serve_one(context))
    assert keen <= served


def test_the_pause_between_looks_grows_with_the_line_and_the_wait(context):
    first = send(context, "a")
    stalled = replace(first, received_at=first.received_at - timedelta(hours=1))
    assert first.pause_seconds < replace(first, place=500).pause_seconds < stalled.pause_seconds == 30
    assert replace(stalled, status="running", place=None).pause_seconds == 30  # it may be paused


@on_both_databases
def test_a_long_job_stays_with_its_grader_and_the_rounds_go_on_without_it(context):
    send(context, "long")
    jobs.move_to_slow_lane(context, jobs.claim_next(context))
    assert queued(context) == [(Lane.SLOW, 1, True)]
    test_a_stream_of_newcomers_starves_nobody(context)


@on_both_databases
def test_a_regrade_waits_for_other_work_and_adds_one_result(context, sandbox, grade_queued):
    old = send(context, "a")
    grade_queued()
    regrade_all(context)
    version_id = regrade_all(context)
    assert (queued(context), get_submission(context, LMS, old.id).place) == ([(Lane.BULK, 0, False)], None)

    send(context, "b")
    assert grade_next(context, sandbox)
    assert (Lane.BULK, 0, False) in queued(context)
    grade_queued()
    with context.reading() as session:
        query = (
            select(Result.verdict, Result.version_id == version_id)
            .join(Submission)
            .filter_by(public_id=old.id)
        )
        assert session.execute(query.order_by(Result.id)).all() == [("passed", False), ("passed", True)]


@on_both_databases
def test_a_regrade_takes_over_grading_that_is_under_way(context):
    send(context, "a")
    outdated = jobs.claim_next(context)
    version_id = regrade_all(context)
    with pytest.raises(jobs.LeaseLost):
        jobs.finish(context, outdated, PASSED)
    assert jobs.claim_next(context, Lane.NEW).version_id == version_id


def test_graders_find_regrades_by_themselves(context, grading):
    send(context, "a", wait=60)
    regrade_all(context)
    wait_until(lambda: count_rows(context, Result) == 2)
