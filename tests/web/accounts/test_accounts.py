from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from grader.server.app import create_app
from grader.services.accounts import accounts
from grader.services.core.context import Context
from tests.fixtures.context import PASSWORD, on_both_databases
from tests.fixtures.pages import EXERCISE, Tab, hidden_fields, soup, text_of

STUDENT = "student-1@example.edu"


@pytest.fixture
def few_tries(monkeypatch):
    """Every try costs a real password hash."""
    monkeypatch.setattr(accounts, "TRIES_FROM_ONE_ADDRESS", 2)
    monkeypatch.setattr(accounts, "TRIES_FROM_ALL_ADDRESSES", 4)


def test_the_setup_link_works_once(context, app, tab):
    link = f"/setup/{accounts.new_setup_token(context)}"
    made = tab.fill(link, name="Admin One", email="admin@example.edu", password=PASSWORD)
    assert (made.location, tab.get("/admin").status_code) == ("/courses/starter", 200)
    assert Tab(app).get(link).status_code == 404


def test_a_refused_account_keeps_its_fields_and_marks_the_one_at_fault(tab, join_token):
    refused = tab.fill(f"/join/{join_token}", name='"><b>', email=STUDENT, password="short")
    page = soup(refused)
    assert refused.status_code == 422
    assert [field.get("value") for field in page.select(".field input")] == ['"><b>', STUDENT, None]
    assert page.select_one("[aria-invalid]")["name"] == "password"
    assert "at least 8 characters" in page.select_one("[role=alert]").text


def test_an_existing_account_signs_in_and_joins(context, tab, admin, join_token):
    sign_in = soup(tab.get(f"/join/{join_token}")).find("a", string="sign in")["href"]
    back = tab.sign_in("Admin@Example.edu ", url=sign_in).location
    assert "signed in as Administrator" in text_of(tab.get(back))
    assert tab.fill(back).location == "/courses/starter"


def test_signing_in_returns_to_the_page_that_was_asked_for(tab, student):
    assert tab.sign_in(STUDENT, url=tab.get(EXERCISE).location).location == EXERCISE


def test_signing_in_never_leads_to_another_site(tab, student):
    for target in "//example.org", "https://example.org", "/%5Cexample.org", "/%09/example.org", "/%0Aa":
        assert tab.sign_in(STUDENT, url=f"/sign-in?next={target}").location == "/"


def test_a_copied_cookie_is_dead_after_signing_out(app, student_tab):
    copy = Tab(app)
    copy.client.set_cookie("grader", student_tab.client.get_cookie("grader").value)
    assert copy.get("/").status_code == 200
    student_tab.post("/sign-out", data=hidden_fields(student_tab.get("/")))
    assert copy.get("/").location == "/sign-in?next=/"


def test_every_form_needs_its_own_browsers_token(app, student_tab):
    strangers = hidden_fields(Tab(app).get("/sign-in"))
    forms = [r for r in app.url_map.iter_rules() if "POST" in r.methods and not r.rule.startswith("/api/")]
    assert forms
    for rule in forms:
        url = rule.build(dict.fromkeys(rule.arguments, "1") | {"switch": "on"})[1]
        for data in {}, strangers, {"csrf_token": "é\0"}:
            assert student_tab.post(url, data=data).status_code == 400, url


def test_a_post_from_another_site_signs_nobody_out(app, student_tab, join_token):
    for url in "/sign-in", f"/join/{join_token}", EXERCISE, f"{EXERCISE}/run", "/sign-out":
        elsewhere = Tab(app)  # SameSite keeps the browser's cookies out of the request.
        assert elsewhere.post(url).status_code == 400
        assert not elsewhere.client.get_cookie("grader"), url


def test_the_spare_token_is_no_use_against_someone_signed_in(student_tab):
    student_tab.client.set_cookie("grader-form", "planted")
    assert student_tab.post("/sign-out", data={"csrf_token": "planted"}).status_code == 400


@on_both_databases
def test_guessing_is_throttled_across_replicas_and_tells_nothing(context, app, student, few_tries):
    with Context(context.settings) as other:
        replicas = [app, create_app(other), app]

        def answers(email):
            responses = [Tab(replica).sign_in(email, "a wrong guess") for replica in replicas]
            return [(each.status_code, text_of(each)) for each in responses]

        known = answers(STUDENT)
        assert [status for status, _ in known] == [422, 422, 429]
        assert answers("nobody@example.edu") == known
    refused = Tab(app).sign_in(STUDENT)
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 900


@on_both_databases
def test_guesses_sent_together_do_not_pass_the_limit(app, student, few_tries):
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda _: Tab(app).sign_in(STUDENT, "a wrong guess").status_code, range(8)))
    assert statuses.count(429) >= 6
    assert set(statuses) <= {422, 429}


def test_a_guesser_locks_out_neither_their_class_nor_the_owner_elsewhere(app, student, admin, few_tries):
    for _ in range(6):
        Tab(app).sign_in(STUDENT, "a wrong guess")
    assert Tab(app).sign_in("admin@example.edu").status_code == 303
    assert Tab(app, "127.0.0.2").sign_in(STUDENT).status_code == 303


def test_guessing_from_many_addresses_is_throttled_for_a_while(app, student, few_tries, monkeypatch):
    statuses = [Tab(app, f"127.0.0.{n}").sign_in(STUDENT, "a wrong guess").status_code for n in range(1, 6)]
    assert statuses == [422, 422, 422, 422, 429]
    later = accounts.now() + timedelta(minutes=16)
    monkeypatch.setattr(accounts, "now", lambda: later)
    assert Tab(app).sign_in(STUDENT).status_code == 303


def test_right_passwords_are_not_counted(app, student, few_tries):
    assert [Tab(app).sign_in(STUDENT).status_code for _ in range(3)] == [303] * 3


@pytest.mark.parametrize("base_url", [None, "https://grader.example.edu"])
def test_cookies_and_headers(context, admin, base_url):
    with Context(context.settings.model_copy(update={"base_url": base_url})) as configured:
        headers = Tab(create_app(configured)).get("/sign-in").headers
    flags = set(headers["Set-Cookie"].split("; ")[1:])
    assert flags == {"HttpOnly", "SameSite=Lax", "Path=/", *(["Secure"] if base_url else [])}
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize("email", ["<a@x.edu>", "a@x.edu,root", "a@x.edu;b", "a", "a@b@x.edu", "a b@x.edu"])
def test_an_account_takes_one_plain_address(tab, join_token, email):
    refused = tab.fill(f"/join/{join_token}", name="Student", email=email, password=PASSWORD)
    assert (refused.status_code, soup(refused).select_one("[aria-invalid]")["name"]) == (422, "email")
