from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import exists, select

from grader.engine.model.report import Report
from grader.services.access.rights import Actor
from grader.services.queue import jobs, slots
from grader.services.queue.lanes import enqueue_regrades, start_over
from grader.services.queue.slots import Grader, Slot
from grader.services.submissions.submissions import get_submission
from grader.services.submissions.submitting import submit
from grader.store.models import ExerciseVersion, Job, Result, Submission
from grader.store.models.submissions import Lane
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, on_both_databases
from tests.fixtures.processes import wait_until

LMS = Actor("lms", is_admin=True)
LOOP = b"def solve(xs):\n    while True:\n        pass\n"
SLEEP = b"import time\ndef solve(xs):\n    time.sleep(3600)\n"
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
        new = ExerciseVersion(exercise_id=old.exercise_id, title=old.title, files=old.files, built=old.built)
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
    assert replace(stalled, status="running", place=None).pause_seconds == 1


@on_both_databases
@pytest.mark.parametrize("source", [LOOP, SLEEP], ids=["loop", "sleep"])
def test_slow_code_moves_aside_at_no_cost(context, sandbox, source):
    send(context, "a", source)
    assert Grader(context, sandbox, (Lane.NEW,)).grade_one()
    assert queued(context) == [(Lane.SLOW, 0, False)]


@on_both_databases
def test_a_student_has_one_slow_job_at_a_time(context):
    sent = [send(context, student).id for student in ("hog", "hog", "hog", "other")]
    for _ in sent:
        jobs.move_to_slow_lane(context, jobs.claim_next(context))
    hogs, others = jobs.claim_next(context, Lane.SLOW), jobs.claim_next(context, Lane.SLOW)
    assert (hogs.public_id, others.public_id, jobs.claim_next(context, Lane.SLOW)) == (
        sent[0],
        sent[3],
        None,
    )
    jobs.finish(context, hogs, PASSED)
    assert jobs.claim_next(context, Lane.SLOW).public_id == sent[1]


@on_both_databases
def test_honest_code_passes_the_slow_and_a_stop_gives_those_back_at_no_cost(context, sandbox):
    for number in range(3):
        send(context, f"sleeper-{number}", SLEEP)
    slot = Slot(context, sandbox)
    try:
        wait_until(lambda: sorted(queued(context)) == [(Lane.SLOW, 0, False), *[(Lane.SLOW, 1, True)] * 2])
        assert send(context, "honest", wait=60).report.verdict == "passed"
    finally:
        slot.stop()
        slot.join()
    assert queued(context) == [(Lane.SLOW, 0, False)] * 3


def test_slow_work_stands_aside_for_a_rush_at_no_cost_but_not_for_ever(context, sandbox, monkeypatch):
    new = Grader(context, sandbox, (Lane.NEW,))
    slow = Grader(context, sandbox, (Lane.SLOW,), yields_to=new)
    view = send(context, "a", b"import time\ntime.sleep(2)\n" + RIGHT_SOURCE)
    assert [new.grade_one(), new.grade_one()] == [True, False]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(slow.grade_one)
        wait_until(lambda: queued(context) == [(Lane.SLOW, 1, True)])
        monkeypatch.setattr(new, "is_in_a_rush", lambda: True)
    assert not slow.grade_one()
    assert queued(context) == [(Lane.SLOW, 0, False)]

    monkeypatch.setattr(slots, "STAND_ASIDE_SECONDS", 0)
    assert slow.grade_one()
    assert get_submission(context, LMS, view.id).report.verdict == "passed"


def test_a_rush_lasts_until_no_new_job_is_found(context, sandbox, monkeypatch):
    monkeypatch.setattr(slots, "RUSH_AFTER_SECONDS", 0)
    new = Grader(context, sandbox, (Lane.NEW,))
    send(context, "a")
    assert [(new.grade_one(), new.is_in_a_rush()) for _ in range(2)] == [(True, True), (False, False)]


@on_both_databases
def test_a_regrade_waits_for_other_work_and_adds_one_result(context, sandbox, grade_queued):
    old = send(context, "a")
    grade_queued()
    regrade_all(context)
    version_id = regrade_all(context)
    assert (queued(context), get_submission(context, LMS, old.id).place) == ([(Lane.BULK, 0, False)], None)

    send(context, "b")
    assert Grader(context, sandbox).grade_one()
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


def test_slots_find_regrades_by_themselves(context, grading):
    send(context, "a", wait=60)
    regrade_all(context)
    wait_until(lambda: count_rows(context, Result) == 2)
