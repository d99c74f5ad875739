"""Each fault, and what must hold after it. A fault has cleared when its function returns."""

import contextlib
import os
import signal
from dataclasses import dataclass
from datetime import UTC, datetime

import redis
from sqlalchemy import select

from grader.services.queue.lanes import IS_RUNNING
from grader.store.models import Job, Submission
from tests.faults.load import RIGHT, Load
from tests.faults.site import MODES, Site
from tests.fixtures.processes import living_processes, wait_until


@dataclass
class Trial:
    site: Site
    load: Load
    quick: bool  # Leases are ended in the database, not waited out.
    slow_id: str = ""  # of a submission that is being graded when the fault comes

    def hold_a_slow_job(self):
        source = f"import time\ntime.sleep({0.5 if self.quick else 2})\n{RIGHT}"
        while not self.slow_job():  # Again only if this process was starved, and missed it.
            self.slow_id = self.load.send(source, "passed")
            wait_until(
                lambda: not (job := self.slow_job()) or (job.lane and job.lease), "a slow job to start"
            )

    def slow_job(self):
        query = select(Job.lane, Job.lease).join(Submission).filter_by(public_id=self.slow_id)
        return next(iter(self.site.rows(query)), None)

    def strand_jobs(self):
        """As time would, once their graders are gone."""
        if self.quick:
            self.site.end_leases()


def _signal(pids, number):
    assert pids
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def _kill(pids, descendants):
    """Signals only `pids`. No child outlives its parent."""
    _signal(pids, signal.SIGKILL)
    wait_until(lambda: not {*pids, *descendants} & living_processes().keys(), "the orphans to end")


def kill_the_web_process(trial):
    serve = trial.site.serve
    _kill([serve.pid], serve.family())
    if not trial.site.scaled:
        trial.strand_jobs()
    serve.start()


def kill_the_worker(trial):
    worker = trial.site.grader
    _kill([worker.pid], worker.family())
    trial.strand_jobs()
    worker.start()


def kill_the_grading_processes(trial):
    """Celery and gunicorn replace them."""
    site = trial.site
    _kill(site.grading_processes(), site.warm_parents() + site.sandbox_children())
    trial.strand_jobs()


def kill_the_warm_parents(trial):
    _kill(trial.site.warm_parents(), trial.site.sandbox_children())


def kill_the_sandbox_children(trial):
    _kill(trial.site.sandbox_children(), [])


def freeze_the_graders_past_their_leases(trial):
    """A second worker takes their jobs meanwhile. Embedded, they come back to leases that have ended."""
    site = trial.site
    frozen = site.grading_processes()
    _signal(frozen, signal.SIGSTOP)
    try:
        if site.scaled:
            with site.new_worker("second worker") as second:
                trial.strand_jobs()
                wait_until(lambda: not trial.slow_job(), "the takeover")
                _signal(frozen, signal.SIGCONT)
                second.stop()
        else:
            wait_until(lambda: not site.rows(select(Job.id).where(IS_RUNNING)), "the leases to end")
    finally:
        _signal(frozen, signal.SIGCONT)


def drain_on_sigterm(trial):
    """As a service manager does it, to every process at once."""
    grader = trial.site.grader
    family = grader.family()
    _signal(family, signal.SIGTERM)
    wait_until(lambda: not family & living_processes().keys(), "every process to end")
    assert grader.wait() == 0
    assert not trial.site.rows(select(Job.id).where(Job.lease.is_not(None) | (Job.tries > 0)))
    grader.start()


def stop_and_restart_redis(trial):
    trial.site.redis.kill()
    trial.load.wait_for_more(5)
    during = trial.load.send(RIGHT, "passed")
    wait_until(lambda: trial.site.results()[during], "a verdict without Redis")
    assert not trial.load.refusals
    trial.site.redis.start()


def flush_redis(trial):
    for _ in range(3):
        trial.site.redis.wipe()
        trial.load.wait_for_more(2)
    assert not trial.load.refusals


def deliver_tasks_twice(trial):
    with redis.Redis.from_url(trial.site.redis.url) as client:
        _signal([trial.site.grader.pid], signal.SIGSTOP)  # so that tasks wait where they can be copied
        try:
            trial.load.wait_for_more(5)
            tasks = wait_until(lambda: client.lrange("grader", 0, -1), "a task")
            client.lpush("grader", *tasks)
        finally:
            _signal([trial.site.grader.pid], signal.SIGCONT)
        wait_until(lambda: not set(tasks) & set(client.lrange("grader", 0, -1)), "every copy to be delivered")


def restart_postgresql(trial):
    trial.site.postgres.stop()
    wait_until(lambda: 503 in trial.load.refusals, "a 503")
    trial.site.postgres.start()


def fill_the_disk(trial):
    site = trial.site
    trial.load.padding = 200_000  # to use up the room that the database's files already have
    with site.full_disk():
        wait_until(lambda: 503 in trial.load.refusals, "a 503")
        trial.load.padding = 0
    if site.scaled:
        # PostgreSQL ends if it cannot write its log, and its service manager then starts it again.
        wait_until(lambda: not site.postgres.running or site.postgres.ready())
        if not site.postgres.running:
            site.postgres.start()


_IN_BOTH = [
    kill_the_web_process,
    kill_the_grading_processes,
    kill_the_warm_parents,
    kill_the_sandbox_children,
    freeze_the_graders_past_their_leases,
    drain_on_sigterm,
    fill_the_disk,
]
_WHEN_SCALED = [kill_the_worker, deliver_tasks_twice, flush_redis, stop_and_restart_redis, restart_postgresql]
FAULTS = dict(zip(MODES, (_IN_BOTH, _IN_BOTH + _WHEN_SCALED), strict=True))


def run_trial(site, fault, *, quick):
    """Gives the number of submissions, and the seconds from the fault's clearing until all that came
    before that moment, and the next one, had their results."""
    earlier = site.results().keys()
    with Load(site, per_second=25 if quick else 50) as load:
        load.wait_for_more(1 if quick else 100)
        trial = Trial(site, load, quick)
        trial.hold_a_slow_job()
        fault(trial)
        cleared_at = datetime.now(UTC)
        owed = [*load.expected, load.send(RIGHT, "passed")]
        load.wait_for_more(1 if quick else 100)
    site.wait_until_graded()

    results = {id: rows for id, rows in site.results().items() if id not in earlier}
    verdicts = {id: [row.verdict for row in rows] for id, rows in results.items()}
    assert verdicts == {id: [verdict] for id, verdict in load.expected.items()}
    return len(results), (max(results[id][0].graded_at for id in owed) - cleared_at).total_seconds()
