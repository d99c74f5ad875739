"""The queue, which is the `jobs` table: claiming a job, keeping its lease, and giving it back."""

from dataclasses import dataclass

from sqlalchemy import Double, and_, bindparam, delete, insert, select, update
from sqlalchemy.orm import aliased

from grader.judging.report import Report
from grader.services.context import Context
from grader.services.text import new_token
from grader.store.database import DatabaseClock
from grader.store.models import Job, Result, Submission

LEASE_SECONDS = 15.0

_candidate = aliased(Job)
# The order of grading is decided here and nowhere else.
_NEXT_JOB = (
    select(_candidate.id)
    .where(_candidate.claimable_at <= DatabaseClock())
    .order_by(_candidate.id)
    .limit(1)
    .with_for_update(skip_locked=True)
    .scalar_subquery()
)
_LATER = DatabaseClock() + bindparam("seconds", type_=Double)
_CLAIM = (
    update(Job)
    .where(Job.id == _NEXT_JOB)
    .values(lease=bindparam("holder"), claimable_at=_LATER, tries=Job.tries + 1)
    .returning(Job.id, Job.submission_id, Job.version_id, Job.tries)
)
_SOURCE = select(Submission.public_id, Submission.source).where(Submission.id == bindparam("id"))
_STILL_HELD = and_(Job.id == bindparam("job_id"), Job.lease == bindparam("holder"))
_RENEW = update(Job).where(_STILL_HELD).values(claimable_at=_LATER)
_RELEASE = _RENEW.values(lease=None)
_REMOVE = delete(Job).where(_STILL_HELD)
_ADD_RESULT = insert(Result)


class LeaseLost(Exception):
    """The lease ran out and another grader took the job."""


@dataclass(frozen=True)
class Claim:
    job_id: int
    lease: str
    tries: int  # this one included
    submission_id: int
    public_id: str
    version_id: int
    source: bytes

    @property
    def held(self) -> dict[str, object]:
        return {"job_id": self.job_id, "holder": self.lease}


def claim_next(context: Context) -> Claim | None:
    """Take the next job that is new, or stranded by a grader that died, or due for another try."""
    lease = new_token()
    with context.writing() as session:
        connection = session.connection()
        job = connection.execute(_CLAIM, {"holder": lease, "seconds": LEASE_SECONDS}).first()
        if not job:
            return None
        public_id, source = connection.execute(_SOURCE, {"id": job.submission_id}).one()
    return Claim(job.id, lease, job.tries, job.submission_id, public_id, job.version_id, source)


def renew(context: Context, claim: Claim) -> None:
    with context.writing() as session:
        if not session.connection().execute(_RENEW, claim.held | {"seconds": LEASE_SECONDS}).rowcount:
            raise LeaseLost


def release(context: Context, claim: Claim, pause_seconds: float) -> None:
    with context.writing() as session:
        session.connection().execute(_RELEASE, claim.held | {"seconds": pause_seconds})


def finish(context: Context, claim: Claim, report: Report) -> None:
    """Swap the job for its result in one transaction, so that each job ends in exactly one."""
    result = {
        "submission_id": claim.submission_id,
        "version_id": claim.version_id,
        "verdict": report.verdict,
        "score": report.score,
        "report": report.as_json(),
    }
    with context.writing() as session:
        if not session.connection().execute(_REMOVE, claim.held).rowcount:
            raise LeaseLost
        session.connection().execute(_ADD_RESULT, result)
    context.wakeups.announce_result(claim.public_id)
