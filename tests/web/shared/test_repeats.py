"""A form that is sent twice, and one that is sent by someone else. `test_forms.py` walks every route."""

import io
import re

import pytest
from sqlalchemy import delete, select, update

from grader.server.app import create_app
from grader.services.accounts import accounts, resets
from grader.services.core.context import Context
from grader.services.core.idempotency import PRESUMED_LOST_AFTER
from grader.store.models import ApiToken, Course, SignIn, Submission, User
from grader.store.models.base import now
from grader.store.models.idempotency import KeyedRequest
from grader.web.shared import repeats
from tests.fixtures.context import PASSWORD, at_once, count_rows, on_both_databases
from tests.fixtures.pages import EXERCISE, Tab, code_in, hidden_fields, soup, text_of
from tests.fixtures.people import on_roster

TOKENS, NEW_TOKEN = "/admin/tokens", {"name": "Laptop", "days": "7"}
NEW_ACCOUNT = {"name": "Student New", "email": "new@example.edu", "password": PASSWORD}
FIRST, SECOND = "student-1@example.edu", "student-2@example.edu"


def copy_of(tab, app=None):
    """The same browser, as it is if it never reads the responses that `tab` gets from now on."""
    other = Tab(app or tab.client.application)
    other.client.set_cookie("grader", tab.client.get_cookie("grader").value)
    return other


def sign_out(tab):
    return tab.post("/sign-out", data=hidden_fields(tab.get("/sign-in")))


@on_both_databases
def test_overlapping_requests_to_two_servers_make_one_account_and_all_sign_in(context, app, tab, join_token):
    address, users = f"/join/{join_token}", count_rows(context, User)
    form = hidden_fields(tab.get(address)) | NEW_ACCOUNT
    with Context(context.settings) as other:
        tabs = [copy_of(tab, replica) for replica in [app, create_app(other)] * 2]
        pages = at_once(lambda n: tabs[n].post(address, data=form, follow_redirects=True), len(tabs))
    assert {(page.status_code, page.request.path) for page in pages} == {(200, "/courses/starter")}
    assert (count_rows(context, User), count_rows(context, SignIn)) == (users + 1, 1)


def test_a_change_of_password_is_confirmed_with_the_old_cookie_or_the_new(app, student_tab):
    form = hidden_fields(student_tab.get("/account")) | {"current": PASSWORD, "password": "another long one"}
    for tab in [student_tab, student_tab, copy_of(student_tab)]:
        page = tab.post("/account/password", data=form, follow_redirects=True)
        assert "Your password is changed" in text_of(page)
    elsewhere = Tab(app)  # Another site cannot use the repeat to sign its visitors in.
    assert elsewhere.post("/account/password", data=form).status_code == 400
    assert not elsewhere.client.get_cookie("grader")


def test_a_reset_link_is_confirmed_twice_to_someone_who_was_signed_in(context, admin, student, student_tab):
    address = f"/reset/{resets.issue_for_user(context, admin, student.user_id).token}"
    form = hidden_fields(student_tab.get(address)) | {"password": "another long one"}
    for tab in [student_tab, student_tab, copy_of(student_tab)]:
        assert "Your new password is set" in text_of(tab.post(address, data=form, follow_redirects=True))


@pytest.mark.parametrize("left_by", ["signing out", "expiry", "someone else"])
def test_a_secret_is_shown_again_only_to_its_maker(context, admin_tab, student, left_by):
    form = hidden_fields(admin_tab.get(TOKENS)) | NEW_TOKEN
    first, reloaded = (admin_tab.post(TOKENS, data=form) for _ in range(2))
    assert (first.status_code, first.text) == (201, reloaded.text)
    secret = re.search(r"grader_\S{20,}?(?=[<\"])", first.text)[0]
    with context.reading() as session:
        stored = b"".join(session.scalars(select(KeyedRequest.sealed_answer)))
    assert secret.encode() not in stored
    if left_by == "signing out":
        sign_out(admin_tab)
    elif left_by == "expiry":
        with context.writing() as session:
            session.execute(delete(SignIn))
    else:
        admin_tab.sign_in(FIRST)
    assert secret not in admin_tab.post(TOKENS, data=form).text
    assert count_rows(context, ApiToken) == 1


def test_other_values_are_a_new_request_and_so_is_a_return_to_the_first(context, student_tab, student):
    form = hidden_fields(student_tab.get("/account"))
    for name in "One", "Two", "One":
        student_tab.post("/account/name", data=form | {"name": name})
        with context.reading() as session:
            assert session.get_one(User, student.user_id).name == name


def test_a_file_is_compared_by_its_content(student_tab):
    form = hidden_fields(student_tab.get(EXERCISE))

    def run(code):
        return student_tab.post(f"{EXERCISE}/run", data=form | {"file": (io.BytesIO(code), "a.py")}).location

    assert run(b"x = 1") == run(b"x = 1") != run(b"x = 2")


def test_a_later_press_on_a_download_is_a_new_request(context, classroom, tab_of):
    on_roster(classroom, "Student Nine", external_id="009")
    tab, page = tab_of(classroom.instructor), "/courses/algebra/people/invitations"
    form = hidden_fields(tab.get(page)) | {"replace": "on"}

    def download():
        return tab.post(f"{page}/unclaimed", data=form).text

    first = download()
    assert "/invite/" in first and download() == first
    with context.writing() as session:
        session.execute(update(KeyedRequest).values(began_at=now() - 2 * repeats.DOWNLOAD_REPEATS_FOR))
    assert first != download() == download()


def test_a_refused_form_can_be_sent_again(tab, join_token):
    form = hidden_fields(tab.get("/sign-in")) | {"email": NEW_ACCOUNT["email"], "password": PASSWORD}
    assert tab.post("/sign-in", data=form).status_code == 422
    accounts.register_student(tab.client.application.extensions["grader"], join_token, **NEW_ACCOUNT)
    assert tab.post("/sign-in", data=form).status_code == 303


def test_a_repeat_without_an_answer_says_so_and_offers_no_form(context, admin_tab, monkeypatch):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0.01)
    form = hidden_fields(admin_tab.get("/courses/new")) | {"title": "Algebra", "time_zone": "UTC"}
    assert admin_tab.post("/courses/new", data=form).status_code == 303
    for began, words in (now(), "still working"), (now() - 2 * PRESUMED_LOST_AFTER, "interrupted"):
        with context.writing() as session:
            session.execute(update(KeyedRequest).values(sealed_answer=None, began_at=began))
        page = admin_tab.post("/courses/new", data=form)
        assert words in text_of(page) and not soup(page).main.form
    assert count_rows(context, Course) == 2


def test_submitting_stores_no_second_key(context, student_tab):
    before = count_rows(context, KeyedRequest)
    assert student_tab.fill(EXERCISE, source="x = 1").status_code == 303
    assert count_rows(context, KeyedRequest) == before


def test_signing_out_twice_ends_at_the_sign_in_page(student_tab):
    form = hidden_fields(student_tab.get("/"))
    for tab in [student_tab, student_tab, copy_of(student_tab)]:
        assert tab.post("/sign-out", data=form).location == "/sign-in"


@pytest.mark.parametrize("left_by", ["signing out", "someone else"])
def test_an_old_tab_gives_its_code_back_only_to_its_owner(context, student_tab, new_student, left_by):
    new_student(2)
    form = hidden_fields(student_tab.get(EXERCISE)) | {"source": "# private"}
    left = sign_out(student_tab) if left_by == "signing out" else student_tab.sign_in(SECOND)
    assert left.headers["Clear-Site-Data"] == '"cache"'
    refused = student_tab.post(EXERCISE, data=form)
    assert (refused.status_code, soup(refused).main.form, "private" in refused.text) == (403, None, False)
    assert student_tab.post(f"{EXERCISE}/draft", data=form, headers={"X-Fragment": "1"}).status_code == 403
    student_tab.sign_in(FIRST)
    assert code_in(student_tab.post(EXERCISE, data=form)) == "# private"
    assert count_rows(context, Submission) == 0


def test_code_that_is_handed_back_takes_only_its_owners_password(context, student_tab, new_student):
    new_student(2)
    page = student_tab.get(EXERCISE)
    student_tab.client.delete_cookie("grader")
    for email, status in (None, 400), (SECOND, 422), (SECOND, 422), (FIRST, 303):
        assert count_rows(context, Submission) == 0
        password = {"email": email, "password": PASSWORD} if email else {}
        page = student_tab.post(EXERCISE, data=hidden_fields(page) | {"source": "# mine"} | password)
        assert page.status_code == status
