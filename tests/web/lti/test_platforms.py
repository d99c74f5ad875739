"""The administrator's side: registering by hand and by link, and rotating keys."""

from datetime import timedelta

import pytest
from flask import request
from joserfc import jws

from grader.services.lti import lti_platforms
from grader.services.lti.protocol import keys
from grader.store.models.base import now
from tests.fixtures.lti_platform import ADMIN
from tests.fixtures.pages import hidden_fields, soup, text_of
from tests.fixtures.strict_lms import Loopback

PAGE = "/admin/platforms"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
BY_HAND = {
    "name": "Campus LMS",
    "origins": "LMS.example.edu/courses/1, https://other.example.edu:443",
    "issuer": " https://lms.example.edu ",
    "client_id": "1",
    "deployments": "1:a\r\n2:b\r\n1:a",
    "authorization_url": "https://lms.example.edu/authorize",
    "token_url": "https://lms.example.edu/token",
    "keys_url": "https://lms.example.edu/keys",
}


def test_registering_by_hand(context, admin_tab, student_tab):
    for field, value in (
        ("origins", "https://*"),
        ("origins", "a;script-src"),
        ("keys_url", "keys"),
        ("name", "\0"),
    ):
        refused = admin_tab.fill(f"{PAGE}/new", **BY_HAND | {field: value})
        assert soup(refused).select_one("[aria-invalid]")["name"] == field
    assert admin_tab.fill(f"{PAGE}/new", **BY_HAND).status_code == 303
    assert "registered already" in text_of(admin_tab.fill(f"{PAGE}/new", **BY_HAND))
    (platform,) = lti_platforms.list_platforms(context, ADMIN)
    assert platform.registration.origins == ("https://lms.example.edu", "https://other.example.edu")
    assert (platform.registration.deployments, platform.registration.trusts_sis_ids) == (
        ("1:a", "2:b"),
        False,
    )
    admin_tab.fill(f"{PAGE}/{platform.id}", **BY_HAND | {"deployments": "3"})
    assert lti_platforms.get_platform(context, ADMIN, platform.id).registration.deployments == ("3",)
    assert admin_tab.get(f"{PAGE}/{10**30}").status_code == 404
    form = hidden_fields(student_tab.get("/")) | BY_HAND | {"confirmation": "Campus LMS"}
    for path in "/new", "/link", "/keys", f"/{platform.id}", f"/{platform.id}/remove":
        assert student_tab.post(PAGE + path, data=form).status_code == 403
    assert student_tab.get(PAGE).status_code == 403


@pytest.mark.parametrize("family", ["canvas", "moodle"])
def test_registering_by_link(lms_context, admin_tab, tab, family):
    lms, received = Loopback(), []
    endpoints = "authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint"
    configuration = {name: f"{lms.url}/{name}" for name in endpoints} | {
        "issuer": "https://lms.example.edu",
        "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": family},
    }
    lms.app.before_request(
        lambda: None if request.headers["Authorization"] == "Bearer abc" else ("Who?", 401)
    )
    lms.app.get("/configuration")(lambda: configuration)

    @lms.app.post("/registration_endpoint")
    def register():
        received.append(request.json)
        return {"client_id": "7"} | (
            {TOOL: {"deployment_id": "3"}} if family == "moodle" else {"deployment_id": "3"}
        )

    form = hidden_fields(admin_tab.get(PAGE)) | {"name": "Campus", "origins": "campus.example.edu"}
    link = soup(admin_tab.post(f"{PAGE}/link", data=form)).select_one("#link").string

    def visit(token="abc", link=link):
        query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": token}
        return tab.get(link, query_string=query)

    with lms:
        assert "has been used, or is too old" in text_of(visit(link="/lti/register/guess"))
        assert "HTTP 401: Who?" in text_of(visit("wrong"))
        assert "not on the host of its issuer" in text_of(visit())
        configuration["issuer"] = lms.url
        done = visit()
        assert "Campus is registered" in text_of(done)
        assert "https://campus.example.edu" in done.headers["Content-Security-Policy"]
        assert "has been used, or is too old" in text_of(visit())
    (tool,), (platform,) = received, lti_platforms.list_platforms(lms_context, ADMIN)
    assert tool["redirect_uris"] == ["http://localhost/lti/launch"]
    assert (tool[TOOL].get("https://canvas.instructure.com/lti/privacy_level") == "public") is (
        family == "canvas"
    )
    assert platform.registration.deployments == ("3",)
    assert platform.registration.trusts_sis_ids is (family == "canvas")


def test_keys_overlap(context, tab, monkeypatch):
    def at(**later):
        monkeypatch.setattr(keys, "now", lambda: now() + timedelta(**later))
        published = [key["kid"] for key in tab.get("/lti/keys").json["keys"]]
        return jws.extract_compact(keys.sign(context, {}).encode()).protected["kid"], published

    (key,) = tab.get("/lti/keys").json["keys"]
    assert (set(key), key["alg"], key["use"]) == ({"kty", "n", "e", "kid", "alg", "use"}, "RS256", "sig")
    keys.rotate(context, ADMIN)
    signing, (old, new) = at(minutes=1)
    assert signing == old == key["kid"]
    assert at(hours=2) == (new, [old, new])
    assert at(days=2) == (new, [new])


def test_the_list_of_refusals_is_bounded(context, monkeypatch):
    monkeypatch.setattr(lti_platforms, "REFUSALS_A_MINUTE", 3)
    for kept, expected in (2, ["4", "3"]), (5, ["0", "4", "3"]):
        monkeypatch.setattr(lti_platforms, "KEPT_REFUSALS", kept)
        for number in range(5):
            lti_platforms.record_refusal(context, str(number))
        assert [each.reason for each in lti_platforms.list_refusals(context, ADMIN)] == expected
