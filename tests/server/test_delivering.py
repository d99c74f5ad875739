"""`grader serve` delivers the outbox, in both modes."""

import pytest
from standardwebhooks import Webhook as Verifier

from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.outbox import webhooks
from grader.settings import Settings
from tests.fixtures.processes import wait_until
from tests.server.test_running import Lms


@pytest.mark.parametrize("mode", ["embedded", "scaled"])
def test_a_graded_submission_reaches_a_webhook(mode, request, start_serve, start_worker, receiver, tmp_path):
    settings = {"data_dir": tmp_path}
    if mode == "scaled":
        settings = {"database_url": request.getfixturevalue("postgres_url")}
        settings["redis_url"] = request.getfixturevalue("redis_url")
    server = start_serve(private_targets="127.0.0.1", **settings)
    if mode == "scaled":
        start_worker(**settings)
    with Context(Settings(**settings)) as context:
        operator, url = Actor("operator", is_admin=True), f"{receiver.url}/hook"
        secret = webhooks.add_webhook(
            get_course(context, operator, "starter"), url, ["submission.graded"]
        ).secret
    submission = Lms(server, **settings).submit()
    wait_until(lambda: receiver.received, "the delivery")
    [(body, headers)] = receiver.received
    assert Verifier(secret).verify(body, headers)["data"]["id"] == submission["id"]
