from datetime import timedelta

import pytest
from sqlalchemy import event, select, update

from grader.api import invitations
from grader.api.framework import retries
from grader.services.accounts import tokens
from grader.services.core import idempotency
from grader.services.core.errors import DatabaseUnavailable
from grader.store.models import Course, Submission
from grader.store.models.base import now
from grader.store.models.credentials import Invitation
from grader.store.models.idempotency import KeyedRequest
from tests.fixtures.api import client_with, problem
from tests.fixtures.context import at_once, count_rows, on_both_databases
from tests.fixtures.processes import PATIENCE_SECONDS

COURSE = "/api/v1/courses/starter"
INVITE, KEY = f"{COURSE}/invitations", {"Idempotency-Key": "key-1"}
STUDENT = {"role": "student"}


@pytest.fixture(autouse=True)
def _patient_twins(monkeypatch):
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", PATIENCE_SECONDS)


def age(context, by):
    with context.writing() as session:
        session.execute(update(KeyedRequest).values(began_at=now() - by - timedelta(seconds=1)))


@on_both_databases
def test_twins_that_race_get_one_answer(app, context):
    token = tokens.create_admin_token(context, "LMS")
    answers = at_once(lambda _: client_with(app, token).post(INVITE, json=STUDENT, headers=KEY), 6)
    assert {(each.status_code, each.content_type) for each in answers} == {(201, "application/json")}
    assert len({each.data for each in answers}) == count_rows(context, Invitation) == 1


@on_both_databases
def test_a_twin_is_not_refused_on_account_of_the_first(app, context):
    token, course = tokens.create_admin_token(context, "LMS"), {"title": "Algebra"}
    answers = at_once(lambda _: client_with(app, token).post("/api/v1/courses", json=course, headers=KEY), 6)
    assert [each.status_code for each in answers] == [201] * 6
    assert count_rows(context, Course) == 2


@on_both_databases
def test_of_rivals_that_race_one_wins(app, context):
    token = tokens.create_admin_token(context, "LMS")
    answers = at_once(
        lambda n: client_with(app, token).post(INVITE, json=STUDENT | {"note": str(n)}, headers=KEY), 4
    )
    assert sorted(each.status_code for each in answers) == [201, 409, 409, 409]
    assert count_rows(context, Invitation) == 1


def test_a_key_is_one_tokens_for_one_request_for_a_day(app, api, context):
    first = api.post(INVITE, json=STUDENT, headers=KEY).json
    problem(api.post(f"{COURSE}/join-link", headers=KEY), 409)
    other = client_with(app, tokens.create_admin_token(context, "other"))
    assert other.post(INVITE, json=STUDENT, headers=KEY).json != first
    age(context, idempotency.KEPT_FOR)
    assert api.post(f"{COURSE}/join-link", headers=KEY).status_code == 201
    assert count_rows(context, KeyedRequest) == 1


def test_a_stored_answer_keeps_its_secret(api, context, receiver):
    hook = {"url": f"{receiver.url}/hook", "events": ["grade.changed"]}
    first, again = (api.post(f"{COURSE}/webhooks", json=hook, headers=KEY).json for _ in range(2))
    with context.reading() as session:
        stored = repr(session.execute(select(KeyedRequest.__table__)).one()._asdict())
    assert first == again
    assert not any(text in stored for text in (first["secret"], "whsec", "key-1"))


def test_an_answer_with_no_body_or_with_a_location_is_repeated_too(api, receiver):
    hook = api.post(f"{COURSE}/webhooks", json={"url": f"{receiver.url}/hook", "events": ["grade.changed"]})
    for _ in range(2):
        assert api.post(f"{COURSE}/webhooks/{hook.json['id']}/test", headers=KEY).status_code == 204
    assert len(api.get(f"{COURSE}/deliveries").json["items"]) == 1
    run = {"json": {"student": "s", "source": ""}, "headers": {"Idempotency-Key": "key-2"}}
    first, again = (api.post(f"{COURSE}/exercises/tanh/runs", **run) for _ in range(2))
    assert first.location == again.location == f"/api/v1/runs/{first.json['id']}"


def test_a_refusal_leaves_the_key_free(api):
    problem(api.post("/api/v1/courses", json={"title": "Starter"}, headers=KEY), 422)
    assert api.post("/api/v1/courses", json={"title": "Algebra"}, headers=KEY).status_code == 201


def fail(*_arguments):
    raise DatabaseUnavailable("gone")


@on_both_databases
def test_a_request_that_is_broken_off_before_its_commit_can_be_repeated_at_once(api, context):
    event.listen(Invitation, "after_insert", fail)
    try:
        problem(api.post(INVITE, json=STUDENT, headers=KEY), 503)
    finally:
        event.remove(Invitation, "after_insert", fail)
    assert api.post(INVITE, json=STUDENT, headers=KEY).status_code == 201
    assert count_rows(context, Invitation) == 1


@on_both_databases
def test_a_request_that_is_broken_off_after_its_commit_is_said_to_have_taken_effect(
    api, context, monkeypatch
):
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0.01)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(invitations, "site_url", fail)
        problem(api.post(INVITE, json=STUDENT, headers=KEY), 503)
    problem(api.post(INVITE, json=STUDENT, headers=KEY), 429)
    age(context, idempotency.PRESUMED_LOST_AFTER)
    assert problem(api.post(INVITE, json=STUDENT, headers=KEY), 409)["type"] == retries.ANSWER_LOST
    assert count_rows(context, Invitation) == 1


def test_a_request_that_changes_nothing_takes_its_key_too(api):
    preview = f"{COURSE}/roster-previews"
    assert api.post(preview, data="Student ID,Name\ns-1,Student One\n", headers=KEY).status_code == 200
    problem(api.post(preview, data="Student ID,Name\ns-2,Student Two\n", headers=KEY), 409)


def test_a_batch_stores_what_it_can_once(api, context):
    def send(*exercises):
        entries = [{"student": "s", "exercise": each, "source": ""} for each in exercises]
        return api.post(f"{COURSE}/submission-batches", json={"submissions": entries}, headers=KEY)

    first = send("tanh", "none", "tanh").json["items"]
    assert [each["problem"] and each["problem"]["status"] for each in first] == [None, 404, None]
    again = send("tanh", "none", "tanh").json["items"]
    assert [again[n]["submission"]["id"] for n in (0, 2)] == [first[n]["submission"]["id"] for n in (0, 2)]
    problem(send("tanh", "none", "tanh", "elu"), 409)
    assert list(problem(send(*["tanh"] * 101), 422)["errors"]) == ["submissions"]
    assert count_rows(context, Submission) == 2
