"""Writing submissions and their results by the fastest way that each database has."""

import base64
import json
import random
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from grader.engine.model.report import Report
from grader.services.core.context import Context
from grader.store.models import Result, Submission
from grader.store.models.base import Packed

_SUBMISSIONS = """submissions (id, public_id, idempotency_key, request_hash, enrolment_id, exercise_id,
    received_at, result_id, verdict, score, source)"""
# Each report is sent once. The database makes the copies.
_TEMPORARY = {
    "reports": "id integer PRIMARY KEY, report bytea, failed_cases text, mistake text, behaviour text",
    "graded": "submission_id integer PRIMARY KEY, version_id integer, report_id integer",
}
_GRADED = """FROM graded JOIN submissions ON submissions.id = submission_id
    JOIN reports ON reports.id = report_id WHERE submissions.id > :after"""
_RESULTS = f"""INSERT INTO results (id, submission_id, version_id, verdict, score, graded_at, report)
    SELECT result_id, submission_id, version_id, verdict, score, received_at, report
    {_GRADED} ORDER BY submissions.id"""
_SYMPTOMS = f"""INSERT INTO symptoms (result_id, failed_cases, mistake, behaviour)
    SELECT result_id, failed_cases, mistake, behaviour
    {_GRADED} AND verdict IN ('failed', 'invalid') ORDER BY submissions.id"""


class Sample(NamedTuple):
    source: bytes
    report: Report


class Attempt(NamedTuple):
    at: datetime
    enrolment_id: int
    exercise_id: int
    version_id: int
    sample: Sample


def store_work(session: Session, work: list[Attempt], chance: random.Random) -> None:
    """In order of time, so that rows lie on disk as they would after a real week."""
    postgresql = _is_postgresql(session)
    after, last_result = (session.scalar(select(func.max(table.id))) or 0 for table in (Submission, Result))
    submissions, graded, reports = [], [], {}
    for number, attempt in enumerate(sorted(work, key=lambda attempt: attempt.at), 1):
        source, report = attempt.sample
        if id(report) not in reports:
            failed = json.dumps([case.name for case in report.cases if case.verdict != "passed"])
            symptom = failed, report.mistake, report.behaviour
            packed = Packed().process_bind_param(report.as_json(), session.get_bind().dialect)
            reports[id(report)] = number, packed, *symptom
        at = attempt.at.isoformat(" ", "microseconds").removesuffix("" if postgresql else "+00:00")
        # The pages send an idempotency key with each submission.
        public_id, key = (
            base64.urlsafe_b64encode(chance.randbytes(16))[:22].decode(),
            chance.randbytes(32).hex(),
        )
        who = after + number, public_id, key, key, attempt.enrolment_id, attempt.exercise_id
        submissions.append((*who, at, last_result + number, report.verdict, report.score, source))
        graded.append((after + number, attempt.version_id, reports[id(report)][0]))
    # The first checks no foreign key.
    session.execute(
        text("SET LOCAL session_replication_role = replica" if postgresql else "PRAGMA cache_size = -500000")
    )
    for table, columns in _TEMPORARY.items():
        session.execute(text(f"CREATE TEMP TABLE {table} ({columns})"))
    for table, rows in (_SUBMISSIONS, submissions), ("graded", graded), ("reports", list(reports.values())):
        _copy(session, table, rows)
    for statement in _RESULTS, _SYMPTOMS, *(f"DROP TABLE {table}" for table in _TEMPORARY):
        session.execute(text(statement), {"after": after})
    if postgresql:
        session.execute(select(func.setval("submissions_id_seq", after + len(work))))
        session.execute(select(func.setval("results_id_seq", last_result + len(work))))


def settle(context: Context) -> None:
    """What autovacuum and checkpoints do over a term. SQLite gets no statistics, as in real use."""
    with context.reading() as session:
        steps = ("VACUUM ANALYZE", "CHECKPOINT") if _is_postgresql(session) else ("PRAGMA wal_checkpoint",)
        for step in steps:
            session.execute(text(step))
    context.database.engine.dispose()  # and with it the larger cache


def _is_postgresql(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def _copy(session: Session, table: str, rows: list[tuple[Any, ...]]) -> None:
    cursor = session.connection().connection.cursor()
    if not _is_postgresql(session):
        cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        return
    with cursor.copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
