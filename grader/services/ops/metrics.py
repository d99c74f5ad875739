"""Figures on the queue and its results. They come from the database, so every replica gives the same."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import get_args

from sqlalchemy import bindparam, exists, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import aliased

from grader.engine.model.report import Verdict
from grader.services.core.context import Context
from grader.services.core.errors import DatabaseUnavailable
from grader.services.queue.lanes import IS_RUNNING
from grader.store.models import Job, Result, ResultTally, Submission
from grader.store.models.base import now
from grader.store.models.submissions import Lane

BUCKET_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0)
BATCH = 1000
# PostgreSQL can commit ids out of order, so a result this young may yet get a neighbour below it.
SETTLED_AFTER = timedelta(minutes=1)
_LAYOUT = repr((get_args(Verdict), BUCKET_SECONDS))

_JOBS_BY_LANE = select(
    Job.lane, func.count(), func.count().filter(IS_RUNNING), func.min(Job.queued_at)
).group_by(Job.lane)
_earlier = aliased(Result)
_IS_REGRADE = exists().where(_earlier.submission_id == Result.submission_id, _earlier.id < Result.id)
_RECEIVED_AT = select(Submission.received_at).where(Submission.id == Result.submission_id).scalar_subquery()
_NEXT_RESULTS = (
    select(Result.id, Result.verdict, Result.graded_at, _RECEIVED_AT, _IS_REGRADE)
    .where(Result.id > bindparam("after"))
    .order_by(Result.id)
    .limit(bindparam("batch"))
)


@dataclass(frozen=True)
class LaneState:
    waiting: int
    running: int
    oldest_seconds: float


def lanes(context: Context) -> dict[str, LaneState]:
    with context.reading() as session:
        found = {
            lane: (jobs, running, oldest) for lane, jobs, running, oldest in session.execute(_JOBS_BY_LANE)
        }
    at = now()
    states = {}
    for lane in Lane:
        jobs, running, oldest = found.get(lane, (0, 0, at))
        age = max(0.0, (at - oldest).total_seconds())
        states[lane.name.lower()] = LaneState(jobs - running, running, age)
    return states


@dataclass
class Totals:
    """Of submissions' first results, up to `last_id`. A regrade's could be discarded again."""

    last_id: int = 0
    verdicts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(get_args(Verdict), 0))
    buckets: list[int] = field(default_factory=lambda: [0] * (len(BUCKET_SECONDS) + 1))
    seconds: float = 0.0

    def add(self, id: int, verdict: str, graded_at: datetime, received_at: datetime, regrade: bool) -> None:
        self.last_id = id
        if regrade:
            return
        self.verdicts[verdict] += 1
        seconds = max(0.0, (graded_at - received_at).total_seconds())  # Two hosts' clocks may differ.
        self.buckets[bisect_left(BUCKET_SECONDS, seconds)] += 1
        self.seconds += seconds


def result_totals(context: Context) -> Totals:
    """Reads only the results since the stored tally, and moves that on by whole batches."""
    settled_before = now() - SETTLED_AFTER
    settled = None
    with context.reading() as session:
        tally = session.get(ResultTally, _LAYOUT)
    totals = Totals(**tally.totals) if tally else Totals()
    while True:
        with context.reading() as session:
            rows = session.execute(_NEXT_RESULTS, {"after": totals.last_id, "batch": BATCH}).all()
        for row in rows:
            totals.add(*row)
        if len(rows) < BATCH:
            break
        if rows[-1].graded_at < settled_before:
            settled = asdict(totals)
    if settled:
        # Any tally is true for its own last id, so it does no harm to lose a race or to find the disk full.
        with suppress(IntegrityError, DatabaseUnavailable), context.writing() as session:
            session.merge(ResultTally(layout=_LAYOUT, totals=settled))
    return totals
