"""X-Forwarded-* headers count only from a configured proxy."""

import httpx
import pytest
from werkzeug import Request, Response
from werkzeug.test import Client

from grader.server.proxy import behind
from grader.settings import Settings
from tests.fixtures.context import PASSWORD
from tests.fixtures.pages import hidden_fields

FORWARDED = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "grader.example.edu"}


@Request.application
def echo(request):
    return Response(f"{request.remote_addr} {request.host_url}")


def seen(peer, forwarded_for):
    proxies = Settings(trusted_proxies="127.0.0.1, 10.0.0.0/24 ::1").trusted_proxies
    headers = FORWARDED | {"X-Forwarded-For": forwarded_for}
    return Client(behind(proxies, echo)).get(headers=headers, environ_base={"REMOTE_ADDR": peer}).text


def test_a_stranger_is_not_believed():
    assert seen("192.0.2.9", "192.0.2.1") == "192.0.2.9 http://localhost/"


@pytest.mark.parametrize(
    ("forwarded_for", "client"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("192.0.2.66, 192.0.2.1", "192.0.2.1"),
        ('"made up, 192.0.2.1', "192.0.2.1"),
        ("192.0.2.66, 10.0.0.3, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("2001:DB8::1, ::ffff:10.0.0.2", "2001:db8::1"),
        ("192.0.2.66, unknown", "127.0.0.1"),
        ("", "127.0.0.1"),
    ],
)
def test_the_client_is_the_nearest_hop_that_is_no_proxy(forwarded_for, client):
    assert seen("127.0.0.1", forwarded_for) == f"{client} https://grader.example.edu/"


@pytest.mark.parametrize("trusted", ["", "127.0.0.1"])
def test_a_real_server_believes_loopback_only_when_told_to(start_serve, trusted):
    server = start_serve(trusted_proxies=trusted)
    with httpx.Client(trust_env=False) as browser:
        form = hidden_fields(browser.get(server.setup_link))
        form |= {"name": "Administrator", "email": "admin@example.edu", "password": PASSWORD}
        course = server.url + browser.post(server.setup_link, data=form).headers["Location"]
        page = browser.get(
            f"{course}/people/invitations", headers=FORWARDED | {"SCRIPT_NAME": "/courses"}
        ).text
    assert f"{'https://grader.example.edu' if trusted else server.url}/join/" in page
    cookie = httpx.get(f"{server.url}/sign-in", headers=FORWARDED, trust_env=False).headers["Set-Cookie"]
    assert ("Secure" in cookie) == bool(trusted)
