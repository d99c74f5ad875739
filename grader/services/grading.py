"""Grading what is in the queue. `grader serve` and the Celery worker both do it through here."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from grader.grading.grade import grade
from grader.judging.report import Report, grader_error
from grader.sandbox.faults import SandboxFault
from grader.sandbox.warm import Sandbox
from grader.services import queue
from grader.services.context import Context
from grader.services.errors import DatabaseUnavailable

log = logging.getLogger(__name__)

MAX_TRIES = 5
RETRY_PAUSE_SECONDS = 1.0  # grows by this much with each try; the first retry is immediate
SWEEP_SECONDS = 1.0


def default_slots() -> int:
    """One for each CPU, and at least two, so that one endless loop does not stop the queue."""
    return min(max(len(os.sched_getaffinity(0)), 2), 8)


def grade_next(context: Context, sandbox: Sandbox) -> bool:
    """Claim one job and see it through. False if there was none."""
    claim = queue.claim_next(context)
    if not claim:
        return False
    try:
        if report := _try_grading(context, sandbox, claim):
            queue.finish(context, claim, report)
    except queue.LeaseLost:
        log.warning("Submission %s was taken over by another grader.", claim.public_id)
    return True


def _try_grading(context: Context, sandbox: Sandbox, claim: queue.Claim) -> Report | None:
    """Gives None where the job went back to the queue for another try."""
    if claim.tries > MAX_TRIES:
        log.error("Giving up on submission %s: its graders kept stopping.", claim.public_id)
        return grader_error(f"Grading was started {MAX_TRIES} times and never finished.")
    try:
        exercise = context.built_exercise(claim.version_id)
        return grade(sandbox, exercise, claim.source, watch=_lease_keeper(context, claim))
    except (queue.LeaseLost, DatabaseUnavailable):
        raise
    except Exception as fault:
        # Whatever a student's code does ends in a report, so any exception is our own fault.
        log.exception("Try %d of %d failed for submission %s.", claim.tries, MAX_TRIES, claim.public_id)
        if claim.tries == MAX_TRIES:
            return grader_error(f"Grading failed {MAX_TRIES} times, last with {fault!r}")
        queue.release(context, claim, RETRY_PAUSE_SECONDS * (claim.tries - 1))
        return None


def _lease_keeper(context: Context, claim: queue.Claim) -> Callable[[float], None]:
    """Renews from the grading thread itself, so that a grader that hangs loses its lease."""
    renewed_at = time.monotonic()

    def keep(_seconds_used: float) -> None:
        nonlocal renewed_at
        if time.monotonic() - renewed_at < queue.LEASE_SECONDS / 3:
            return
        with suppress(DatabaseUnavailable):  # it may be back by the time there is a result
            queue.renew(context, claim)
        renewed_at = time.monotonic()

    return keep


class Slot:
    """Grades one job at a time. Its thread empties the queue on a wake-up, and on a timer regardless."""

    def __init__(self, context: Context, sandbox: Sandbox) -> None:
        self._context = context
        self._sandbox = sandbox
        self._busy = threading.Lock()
        self._stopping = False
        self._in_outage = False
        self._thread = threading.Thread(target=self._run, name="grading", daemon=True)
        self._thread.start()

    def grade_one(self) -> bool:
        """Never raises: a job that was not finished comes back when its lease ends."""
        with self._busy:
            if self._stopping:
                return False
            try:
                found = grade_next(self._context, self._sandbox)
            except DatabaseUnavailable as outage:
                if not self._in_outage:
                    log.warning("Grading waits for the database: %s", outage.cause)
                self._in_outage = True
                return False
            except Exception:
                log.exception("Could not work on the queue.")
                return False
            self._in_outage = False
            return found

    def stop(self) -> None:
        """Claim nothing more."""
        self._stopping = True

    def join(self) -> None:
        """After `stop`, wait for the job in hand."""
        with self._busy:
            pass

    def _run(self) -> None:
        with self._busy, suppress(SandboxFault):  # if it lasts, the first job reports it
            self._sandbox.verify()  # warm before the first submission comes
        while not self._stopping:
            if not self.grade_one():
                self._context.wakeups.wait_for_job(SWEEP_SECONDS)
