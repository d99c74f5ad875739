from datetime import timedelta

import pytest
from sqlalchemy import update

from grader.services.accounts.tokens import create_admin_token
from grader.services.core.context import Context
from grader.services.core.errors import Throttled
from grader.services.submissions import runs, submitting
from grader.services.submissions.intake import RATE_WINDOW
from grader.store.models import Submission
from grader.store.models.base import now
from tests.faults.load import SUBMISSIONS
from tests.fixtures.context import SIGMOID_RELU, at_once, count_rows, on_both_databases
from tests.fixtures.pages import EXERCISE, code_in


@pytest.fixture(autouse=True)
def _two_of_each(monkeypatch):
    monkeypatch.setattr(submitting.RATE_LIMIT, "most", 2)
    monkeypatch.setattr(runs.RATE_LIMIT, "most", 2)


@on_both_databases
def test_runs_and_submissions_are_counted_apart_and_by_every_server(context, student):
    with Context(context.settings) as replica:
        for send in (submitting.submit, runs.start_run):
            for server in (context, replica):
                send(server, student, *SIGMOID_RELU, b"")
            with pytest.raises(Throttled, match=r"2 (runs|submissions) in 10 minutes"):
                send(context, student, *SIGMOID_RELU, b"")


@on_both_databases
def test_the_limit_lifts_when_it_says(context, student):
    def age(by):
        with context.writing() as session:
            session.execute(update(Submission).values(received_at=now() - by))

    for _ in range(2):
        submitting.submit(context, student, *SIGMOID_RELU, b"")
    age(RATE_WINDOW - timedelta(seconds=100))
    with pytest.raises(Throttled) as refusal:
        submitting.submit(context, student, *SIGMOID_RELU, b"")
    assert 40 < refusal.value.seconds <= 100
    age(RATE_WINDOW)
    assert submitting.submit(context, student, *SIGMOID_RELU, b"").status == "queued"


@on_both_databases
def test_racing_retries_of_the_last_allowed_are_not_refused(context, student):
    submitting.submit(context, student, *SIGMOID_RELU, b"")
    views = at_once(lambda _: submitting.submit(context, student, *SIGMOID_RELU, b"", idempotency_key="k"), 8)
    assert (len({view.id for view in views}), count_rows(context, Submission)) == (1, 2)


def test_the_api_refuses_one_student_and_not_their_address_or_token(context, app):
    client, token = app.test_client(), create_admin_token(context, "lms")

    def send(student, key):
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": key}
        return client.post(SUBMISSIONS, json={"student": student, "source": ""}, headers=headers)

    first, _, refused, retried, classmate = map(send, "aaaab", "12314")
    assert (refused.status_code, refused.content_type) == (429, "application/problem+json")
    assert 0 < int(refused.headers["Retry-After"]) <= RATE_WINDOW.seconds
    assert (retried.status_code, retried.json["id"]) == (201, first.json["id"])
    assert (classmate.status_code, classmate.json["place"]) == (201, 3)
    assert int(classmate.headers["Retry-After"]) >= 1


def test_a_refused_form_keeps_the_code(student_tab):
    *_, refused = (student_tab.fill(EXERCISE, source=f"# {number}") for number in range(3))
    assert (refused.status_code, "Retry-After" in refused.headers, code_in(refused)) == (429, True, "# 2")
