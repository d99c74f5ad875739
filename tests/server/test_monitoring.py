"""/metrics and /readyz."""

from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import delete, insert, text, update

from grader.services.accounts import tokens
from grader.services.ops import metrics
from grader.services.queue import jobs
from grader.services.submissions.runs import start_run
from grader.services.submissions.submitting import submit
from grader.store.models import Job, Result, ResultTally, Submission
from grader.store.models.base import now
from grader.store.models.submissions import Lane
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, on_both_databases, on_postgresql

TOKEN = "a-token-for-metrics"


@pytest.fixture
def tab(tab, context):
    context.settings = context.settings.model_copy(update={"metrics_token": TOKEN})
    return tab


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def scrape(tab):
    families = text_string_to_metric_families(tab.get("/metrics", headers=bearer(TOKEN)).text)
    samples = (sample for family in families for sample in family.samples)
    return {
        " ".join([each.name.removeprefix("grader_"), *each.labels.values()]): each.value for each in samples
    }


def add_result(context, id, at, submission_id=None):
    with context.writing() as session:
        row = {"submission_id": submission_id or id, "version_id": 1, "verdict": "failed", "report": {}}
        session.execute(insert(Result).values(id=id, graded_at=at, **row))


def test_metrics_need_a_token_which_opens_nothing_else(tab, context):
    for headers in ({}, bearer(""), bearer(TOKEN + "x"), bearer("é"), {"Authorization": "Bearer a=b"}):
        assert tab.get("/metrics", headers=headers).status_code == 401
    for token in (TOKEN, tokens.create_admin_token(context, "monitor")):
        assert tab.get("/metrics", headers=bearer(token)).status_code == 200
    assert tab.get("/api/v1/submissions/1", headers=bearer(TOKEN)).status_code == 401


def test_a_signed_in_browser_gets_no_metrics(admin_tab):
    assert admin_tab.get("/metrics").status_code == 401


@on_both_databases
def test_the_queue_by_lane(tab, context, student):
    assert set(scrape(tab).values()) == {0}
    for _ in range(3):
        submit(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    start_run(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    with context.writing() as session:
        session.execute(update(Submission).values(received_at=now() - timedelta(days=30)))
        session.execute(update(Job).filter_by(run_id=None).values(queued_at=now() - timedelta(hours=1)))
        session.execute(update(Job).filter_by(submission_id=3).values(lane=Lane.BULK.value))
        session.execute(update(Job).filter_by(submission_id=None).values(lane=Lane.SLOW.value))
    jobs.claim_next(context)

    figures = scrape(tab)
    assert [figures[f"queue_depth {lane}"] for lane in ("new", "slow", "bulk")] == [1, 1, 1]
    assert [figures[f"queue_running {lane}"] for lane in ("new", "slow", "bulk")] == [1, 0, 0]
    assert 0 < figures["queue_age_seconds slow"] < 3600 < figures["queue_age_seconds new"]
    assert 3600 < figures["queue_age_seconds bulk"] < 7200

    with context.writing() as session:
        session.execute(update(Job).values(claimable_at=0))  # The lease runs out.
    assert scrape(tab)["queue_depth new"] == 2


@on_both_databases
def test_verdicts_and_times_leave_out_regrades(tab, context, student, grade_queued):
    for source in (RIGHT_SOURCE, b"def solve(:"):
        submit(context, student, *SIGMOID_RELU, source)
    grade_queued()
    at = now()
    with context.writing() as session:
        session.execute(update(Submission).values(received_at=at))
        for id, seconds in (1, 0.5), (2, 7):
            session.execute(update(Result).filter_by(id=id).values(graded_at=at + timedelta(seconds=seconds)))
    add_result(context, 3, at + timedelta(days=30), submission_id=1)

    figures = scrape(tab)
    verdicts = ("passed", "failed", "invalid", "grader_error")
    assert [figures[f"verdicts_total {verdict}"] for verdict in verdicts] == [1, 0, 1, 0]
    assert [figures[f"grading_seconds_bucket {le}"] for le in (0.25, 0.5, 5.0, 10.0, "+Inf")] == [
        0,
        1,
        1,
        2,
        2,
    ]
    assert (figures["grading_seconds_count"], figures["grading_seconds_sum"]) == (2, 7.5)


@on_both_databases
def test_old_results_are_read_once_and_a_late_commit_still_counts(context, student, monkeypatch):
    monkeypatch.setattr(metrics, "BATCH", 2)
    for _ in range(6):
        submit(context, student, *SIGMOID_RELU, RIGHT_SOURCE)
    for id in (1, 2, 3):
        add_result(context, id, now() - timedelta(hours=1))
    for id in (5, 6):
        add_result(context, id, now() + timedelta(hours=1))
    assert metrics.result_totals(context).verdicts["failed"] == 5
    assert count_rows(context, ResultTally) == 1

    add_result(context, 4, now())
    with context.writing() as session:
        session.execute(delete(Result).where(Result.id <= 2))  # Only the tally can know of these now.
    assert metrics.result_totals(context).verdicts["failed"] == 6


@pytest.mark.parametrize(
    "change",
    ["DELETE FROM alembic_version", "UPDATE alembic_version SET version_num = 'later'"],
    ids=["behind", "ahead"],
)
def test_not_ready_on_another_releases_database(tab, context, change):
    assert tab.get("/readyz").json == {"status": "ready"}
    with context.writing() as session:
        session.execute(text(change))
    answer = tab.get("/readyz")
    assert (answer.status_code, tab.get("/healthz").status_code) == (503, 200)
    assert context.database.location not in answer.text


def test_not_ready_while_stopping(tab, context):
    context.wakeups.close()
    assert (tab.get("/readyz").status_code, tab.get("/healthz").status_code) == (503, 200)


@on_postgresql
def test_not_ready_while_the_database_is_down(tab, postgres_server):
    postgres_server.stop()
    answer = tab.get("/readyz")
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
    postgres_server.start()
    assert tab.get("/readyz").status_code == 200
