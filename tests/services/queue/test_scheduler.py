import threading
from contextlib import closing
from unittest.mock import DEFAULT, Mock

import pytest
from sqlalchemy import select, update

from grader.engine.sandbox.child import Child
from grader.services.queue import jobs, pacing, scheduler, sharing
from grader.services.queue.scheduler import Scheduler
from grader.services.submissions.submissions import get_submission
from grader.store.models import Job
from grader.store.models.submissions import Lane
from tests.fixtures.context import on_both_databases
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.processes import wait_until
from tests.services.queue.test_lanes import LMS, queued, send

LOOP = b"def solve():\n    while True:\n        pass\n"
SLEEP = b"import time\ndef solve():\n    time.sleep(3600)\n"


def computing(seconds):
    return (
        f"import time\ndef solve():\n    while time.process_time() < {seconds}: pass\n    return 1".encode()
    )


@pytest.fixture
def send_patient(classroom):
    """To an exercise whose limit no test waits for."""
    classroom.add_exercise("patient", exercise_files("[limits]\ncpu_seconds = 30", case(returns="1")))
    return lambda source: classroom.submit(classroom.enrol(), source, "patient")


@pytest.fixture(autouse=True)
def usual_priority(monkeypatch):
    """Or other tests would leave these long jobs almost no CPU."""
    monkeypatch.setattr("grader.engine.sandbox.child._LOW_PRIORITY_NICENESS", 0)


@pytest.fixture
def claims(monkeypatch):
    """The id of each submission, every time that it is claimed."""
    claimed, claim_next = [], jobs.claim_next

    def noting(*arguments):
        if claim := claim_next(*arguments):
            claimed.append(claim.public_id)
        return claim

    monkeypatch.setattr(jobs, "claim_next", noting)
    return claimed


def verdict_of(context, view):
    return get_submission(context, LMS, view.id, wait=60).report.verdict


def lease_end(context):
    with context.reading() as session:
        return session.scalar(select(Job.claimable_at))


@on_both_databases
def test_right_code_passes_endless_code_and_a_stop_gives_that_back_at_no_cost(context, sandbox, send_patient):
    for source in LOOP, SLEEP, LOOP, SLEEP:
        send_patient(source)
    with closing(Scheduler(context, sandbox, slots=1)):
        wait_until(lambda: queued(context) == [(Lane.SLOW, 1, True)] * 4)
        assert verdict_of(context, send(context, "quick")) == "passed"
        assert verdict_of(context, send_patient(computing(0.15))) == "passed"
        assert queued(context) == [(Lane.SLOW, 1, True)] * 4
    assert queued(context) == [(Lane.SLOW, 0, False)] * 4


def test_a_long_job_is_paused_for_others_and_never_started_again(
    context, grading, send_patient, claims, monkeypatch
):
    paused, pause = [], Child.paused
    monkeypatch.setattr(Child, "paused", lambda child: paused.append(child.pid) or pause(child))
    long = send_patient(computing(1))
    wait_until(lambda: [lane for lane, *_ in queued(context)] != [Lane.NEW])
    others = [send_patient(computing(0.1)) for _ in range(4)]
    assert [verdict_of(context, view) for view in (*others, long)] == ["passed"] * 5
    assert paused
    assert claims.count(long.id) == 1


def test_jobs_that_do_not_fit_in_memory_wait_in_the_queue_and_all_finish(
    context, sandbox, send_patient, claims, monkeypatch
):
    monkeypatch.setattr(sharing, "BYTES_PER_SLOT", 64 * 2**20)
    monkeypatch.setattr(scheduler, "RENEW_SECONDS", 0.05)
    sent = [send_patient(b"held = bytearray(40 * 2**20)\n" + computing(0.25)) for _ in range(5)]
    with closing(Scheduler(context, sandbox, slots=1)):
        assert [verdict_of(context, view) for view in sent] == ["passed"] * 5
    assert len(claims) > len(sent)


def test_right_code_passes_endless_code_after_a_restart_too(context, sandbox, send_patient):
    *_, right = [send_patient(source) for source in (LOOP, LOOP, LOOP, computing(0.1))]
    with context.writing() as session:
        session.execute(update(Job).values(lane=Lane.SLOW.value))
    with closing(Scheduler(context, sandbox, slots=1)):
        assert verdict_of(context, right) == "passed"
        assert len(queued(context)) == 3


def test_a_slot_outlasts_a_thread_that_cannot_be_started(context, sandbox, send_patient, monkeypatch):
    with closing(Scheduler(context, sandbox, slots=1)) as grading:
        monkeypatch.setattr(
            grading, "_start_thread", Mock(side_effect=[RuntimeError, DEFAULT], wraps=grading._start_thread)
        )
        assert verdict_of(context, send_patient(computing(0.1))) == "passed"


@pytest.fixture
def slow_start(context, sandbox, monkeypatch):
    """A job is in hand, and waits for its sandbox until the event that this gives is set."""
    asked, started = threading.Event(), threading.Event()

    class Starting:
        verify = sandbox.verify

        def with_packages(self, packages):
            asked.set()
            started.wait()
            return sandbox.with_packages(packages)

    monkeypatch.setattr(scheduler, "RENEW_SECONDS", 0.01)
    with closing(Scheduler(context, Starting(), slots=1)):
        send(context, "a")
        assert asked.wait(60)
        yield started
        started.set()


def test_other_jobs_do_not_wait_while_packages_load(context, classroom, sandbox, monkeypatch):
    classroom.add_exercise("needy", exercise_files('packages = ["six"]', case(returns="1")))
    needy = classroom.submit(classroom.student, b"def solve(): return 1", "needy")
    plain = send(context, "a")
    loading, may_load = sandbox.with_packages(("six",)), threading.Event()
    loading.close()
    start = loading._start
    monkeypatch.setattr(loading, "_start", lambda: may_load.wait(60) and start())
    with closing(Scheduler(context, sandbox, slots=1)):
        wait_until(lambda: get_submission(context, LMS, plain.id).report)
        assert not get_submission(context, LMS, needy.id).report
        may_load.set()
        assert wait_until(lambda: get_submission(context, LMS, needy.id).report).verdict == "passed"


@on_both_databases
def test_the_lease_is_renewed_while_no_code_runs(context, slow_start):
    first_end = lease_end(context)
    wait_until(lambda: lease_end(context) > first_end, "a renewal")


def test_a_thread_that_hangs_loses_its_lease(context, slow_start, monkeypatch):
    monkeypatch.setattr(pacing, "HUNG_AFTER_SECONDS", 0)
    renewed = []
    monkeypatch.setattr(jobs, "renew", lambda _context, claims: renewed.append(len(claims)) or [])
    wait_until(lambda: 0 in renewed)


@on_both_databases
def test_a_long_job_whose_lease_is_lost_is_stopped(context, sandbox, send_patient, monkeypatch):
    monkeypatch.setattr(scheduler, "RENEW_SECONDS", 0.01)
    given_up = []
    monkeypatch.setattr(jobs, "give_back", lambda _context, claim: given_up.append(claim.public_id))
    view = send_patient(LOOP)
    with closing(Scheduler(context, sandbox, slots=1)):
        wait_until(lambda: queued(context) == [(Lane.SLOW, 1, True)])
        with context.writing() as session:
            session.execute(update(Job).values(lease="another grader's"))
        assert wait_until(lambda: given_up, timeout=10) == [view.id]
