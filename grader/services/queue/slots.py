"""Grading what is in the queue. `grader serve` and the Celery worker both do it through here."""

import logging
import os
import threading
import time
from contextlib import suppress

from grader.engine.grading.grade import grade, try_out
from grader.engine.model.report import Report, grader_error
from grader.engine.sandbox import libc
from grader.engine.sandbox.child import Child, Watch
from grader.engine.sandbox.faults import SandboxFault
from grader.engine.sandbox.warm import Sandbox
from grader.engine.sandbox.watched import WatchedSandbox
from grader.services.core.context import Context
from grader.services.core.errors import DatabaseUnavailable
from grader.services.core.periodic import Periodic
from grader.services.core.wakeups import Signal
from grader.services.queue import jobs
from grader.store.models.submissions import Lane

log = logging.getLogger(__name__)

MAX_TRIES = 5
RETRY_PAUSE_SECONDS = 2.0  # times 0, 1, 4 and 9, so that the tries outlast a passing fault
SLICE_SECONDS = 0.1
SWEEP_SECONDS = 1.0
PRUNE_SECONDS = 600.0
TASK_SECONDS = 1.0
# A low priority counts only within a container or session, so slow code would still take CPU from the
# web process and the database. It stands aside once new jobs have come without a break for this long,
RUSH_AFTER_SECONDS = 0.3
# but only for so long, after which it runs one job to its end.
STAND_ASIDE_SECONDS = 20.0


class _OutOfSlice(Exception):
    pass


class _CutShort(Exception):
    pass


def default_slots() -> int:
    """One for each CPU, and at least two, so that one can grade while the other waits for the database."""
    return min(max(len(os.sched_getaffinity(0)), 2), 8)


class Grader:
    """Grades one job at a time, from the first of its lanes that has one."""

    def __init__(
        self,
        context: Context,
        sandbox: Sandbox,
        lanes: tuple[Lane, ...] = tuple(Lane),
        yields_to: "Grader | None" = None,
    ) -> None:
        self._context, self._sandbox, self._lanes, self._yields_to = context, sandbox, lanes, yields_to
        self._working_since: float | None = None
        self._aside_since: float | None = None
        self._busy = threading.Lock()
        self._cut_short: jobs.Claim | None = None  # ours to give back, as soon as the database answers
        self._in_outage = False
        self.stopping = False

    def grade_one(self) -> bool:
        """False if there was no job, or no database. Never raises."""
        with self._busy:
            found = False
            try:
                self._give_back()
                if self.stopping or self._stands_aside():
                    return False
                self._working_since = self._working_since or time.monotonic()
                found = any(self._grade_from(lane) for lane in self._lanes)
                if not self._cut_short:
                    self._aside_since = None
            except DatabaseUnavailable as outage:
                if not self._in_outage:
                    log.warning("Grading waits for the database: %s", outage.cause)
                self._in_outage = True
                return False
            except Exception:
                log.exception("Could not work on the queue.")  # the job comes back when its lease ends
                return False
            finally:
                if not found:
                    self._working_since = None
            self._in_outage = False
            return found

    def join(self) -> None:
        """Once `stopping`, wait until the job in hand is finished or given back."""
        with self._busy, suppress(DatabaseUnavailable):
            self._give_back()

    def is_in_a_rush(self) -> bool:
        since = self._working_since
        return since is not None and time.monotonic() - since > RUSH_AFTER_SECONDS

    def _stands_aside(self) -> bool:
        if not (self._yields_to and self._yields_to.is_in_a_rush()):
            return False
        self._aside_since = self._aside_since or time.monotonic()
        return time.monotonic() - self._aside_since < STAND_ASIDE_SECONDS

    def _give_back(self) -> None:
        if self._cut_short:
            jobs.give_back(self._context, self._cut_short)
            self._cut_short = None

    def _grade_from(self, lane: Lane) -> bool:
        if not (claim := jobs.claim_next(self._context, lane)):
            return False
        try:
            self._see_through(claim)
        except jobs.LeaseLost:
            log.warning("Another grader took this job over.", extra=claim.logged)
        except _CutShort:
            self._cut_short = claim
        except DatabaseUnavailable:
            self._cut_short = claim
            raise
        return True

    def _see_through(self, claim: jobs.Claim) -> None:
        try:
            report = self._report(claim)
        except _OutOfSlice:
            jobs.move_to_slow_lane(self._context, claim)
            return
        except (jobs.LeaseLost, _CutShort, DatabaseUnavailable):
            raise
        except Exception as fault:
            # Whatever a student's code does ends in a report, so any exception is our own fault.
            log.exception("A try at grading failed.", extra=claim.logged)
            if claim.tries < MAX_TRIES:
                jobs.release(self._context, claim, RETRY_PAUSE_SECONDS * (claim.tries - 1) ** 2)
                return
            report = grader_error(f"Grading failed {MAX_TRIES} times, last with {fault!r}")
        jobs.finish(self._context, claim, report)
        log.info("Graded.", extra=claim.logged | {"verdict": report.verdict})

    def _report(self, claim: jobs.Claim) -> Report:
        if claim.tries > MAX_TRIES:
            log.error("Giving up on a job whose graders kept stopping.", extra=claim.logged)
            return grader_error(f"Grading was started {MAX_TRIES} times and never finished.")
        exercise = self._context.built_exercise(claim.version_id)
        self._sandbox.has_backlog = self.is_in_a_rush()
        sandbox = WatchedSandbox(self._sandbox, self._watch(claim))
        if claim.run_id:
            return try_out(sandbox, exercise, claim.source, claim.call)
        return grade(sandbox, exercise, claim.source)

    def _watch(self, claim: jobs.Claim) -> Watch:
        """Renews the lease from the grading thread itself, so that a grader that hangs loses it."""
        renewed_at, seconds_used = time.monotonic(), 0.0

        def watch(child: Child, cpu_seconds: float, wall_seconds: float) -> None:
            nonlocal renewed_at, seconds_used
            seconds_used += max(cpu_seconds, wall_seconds)
            if claim.lane is Lane.NEW:
                if seconds_used > SLICE_SECONDS:
                    raise _OutOfSlice
            elif self.stopping or self._stands_aside():
                raise _CutShort
            else:
                child.lower_priority()
            if time.monotonic() - renewed_at > jobs.LEASE_SECONDS / 3:
                jobs.renew(self._context, claim)
                renewed_at = time.monotonic()

        return watch


class Slot:
    """One CPU's share of grading: a thread for new jobs, and two for the rest, which may only be sleeping.

    Each empties its lanes on a wake-up, and on a timer regardless. Regrades never hold both of the two.
    """

    def __init__(self, context: Context, sandbox: Sandbox) -> None:
        self._context, self._sandbox = context, sandbox
        self._is_warm = False
        self._new = Grader(context, sandbox, (Lane.NEW,))
        self._signals = {
            self._new: context.wakeups.new_jobs,
            Grader(context, sandbox, (Lane.SLOW,), self._new): context.wakeups.slow_jobs,
            Grader(context, sandbox, (Lane.SLOW, Lane.BULK), self._new): context.wakeups.slow_jobs,
        }
        for grader, signal in self._signals.items():
            threading.Thread(
                target=self._keep_grading, args=(grader, signal), name="grading", daemon=True
            ).start()
        self._housekeeper = Periodic("housekeeping", self._keep_house, PRUNE_SECONDS)

    def grade_for_a_while(self) -> None:
        """Grade new jobs in the caller's thread. The slot's own then takes any that are left."""
        end = time.monotonic() + TASK_SECONDS
        while self._new.grade_one():
            if time.monotonic() > end:
                self._context.wakeups.new_jobs.notify()
                return

    def stop(self) -> None:
        """Claim nothing more. A new job has the rest of its slice, and any other is given back."""
        for grader in self._signals:
            grader.stopping = True

    def join(self) -> None:
        for grader in self._signals:
            grader.join()
        self._housekeeper.close()

    def _keep_house(self) -> None:
        if not self._is_warm:
            self._is_warm = True
            with suppress(SandboxFault):  # if it lasts, the first job reports it
                self._sandbox.verify()  # warm before the first submission comes
        jobs.prune_runs(self._context)

    def _keep_grading(self, grader: Grader, signal: Signal) -> None:
        while not grader.stopping:
            if not (grader.grade_one() or signal.wait(SWEEP_SECONDS)) and grader is self._new:
                libc.tune_malloc("malloc_trim", 0)  # or what large values took would stay with us
