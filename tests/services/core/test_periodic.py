import threading
from contextlib import closing
from itertools import chain, repeat
from unittest.mock import Mock

from grader.services.core.errors import DatabaseUnavailable
from grader.services.core.periodic import Periodic
from grader.services.core.wakeups import Signal
from grader.services.queue import jobs, scheduler
from tests.fixtures.processes import wait_until

NEVER = 3600


def test_no_error_ends_the_thread_and_only_an_unexpected_one_is_logged(caplog):
    errors, recovered = [DatabaseUnavailable("down"), ZeroDivisionError()], threading.Event()

    def step():
        if errors:
            raise errors.pop()
        recovered.set()

    periodic = Periodic("trying", step, 0.001)
    wait_until(recovered.is_set)
    periodic.close()
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_it_goes_on_while_there_is_more_and_then_waits_for_its_signal():
    calls, signal = [], Signal()
    periodic = Periodic("counting", lambda: calls.append(None) or len(calls) < 3, NEVER, signal)
    wait_until(lambda: len(calls) == 3)
    signal.notify()
    wait_until(lambda: len(calls) == 4)
    periodic.close()
    assert len(calls) == 4
    assert "counting" not in [thread.name for thread in threading.enumerate()]


def test_a_scheduler_goes_on_pruning_after_an_unexpected_error(context, sandbox, monkeypatch):
    prune = Mock(side_effect=chain([ZeroDivisionError], repeat(None)))
    monkeypatch.setattr(scheduler, "HOUSEKEEPING_SECONDS", 0.001)
    monkeypatch.setattr(jobs, "prune_runs", prune)
    with closing(scheduler.Scheduler(context, sandbox, slots=1)):
        wait_until(lambda: prune.call_count > 1)
