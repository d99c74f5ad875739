from datetime import timedelta

import pytest
from sqlalchemy import select, update

from grader.engine.model.report import grader_error
from grader.services.core.errors import Forbidden
from grader.services.queue import jobs, retries
from grader.services.submissions.submissions import get_submission
from grader.store.models import Job, Result, Submission
from grader.store.models.base import now
from grader.store.models.marks import Mark
from tests.fixtures.classroom import scoring
from tests.fixtures.context import count_rows, on_both_databases
from tests.services.assignments.test_assignments import assign


def fail_next(context):
    jobs.finish(context, jobs.claim_next(context), grader_error("The disk was full."))


def let_pass(context, monkeypatch, **time):
    monkeypatch.setattr(retries, "now", lambda: now() + timedelta(**time))
    retries.queue_due(context)
    return count_rows(context, Job)


@on_both_databases
def test_a_grader_error_is_graded_again_until_its_cause_clears(classroom, context, grade_queued, monkeypatch):
    view = classroom.submit(classroom.student, scoring(4))
    fail_next(context)
    assert [let_pass(context, monkeypatch, minutes=minutes) for minutes in (0, 10, 10)] == [0, 1, 1]
    fail_next(context)
    assert count_rows(context, Result) == 1
    assert [let_pass(context, monkeypatch, minutes=minutes) for minutes in (19, 21)] == [0, 1]

    grade_queued()
    assert get_submission(context, classroom.student, view.id).report.verdict == "passed"
    assert let_pass(context, monkeypatch, days=1) == 0
    with context.reading() as session:
        assert session.execute(
            select(Mark.score, Submission.retry_at).join_from(
                Mark, Submission, Submission.id == Mark.submission_id
            )
        ).all() == [(1, None)]


def test_the_attempt_that_was_given_back_stays_so(classroom, context, grade_queued, monkeypatch):
    assign(classroom, max_attempts=1)
    classroom.submit(classroom.student, scoring(1))
    fail_next(context)
    assert let_pass(context, monkeypatch, minutes=2) == 1
    grade_queued()
    classroom.submit(classroom.student, scoring(4))
    with pytest.raises(Forbidden, match="No attempts"):
        classroom.submit(classroom.student, scoring(4))


def test_an_old_error_is_left_to_staff(classroom, context, monkeypatch):
    classroom.submit(classroom.student, scoring(4))
    with context.writing() as session:
        session.execute(update(Submission).values(received_at=now() - retries.RETRIED_FOR))
    fail_next(context)
    assert let_pass(context, monkeypatch, days=30) == 0
