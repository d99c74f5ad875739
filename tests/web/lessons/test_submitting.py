import io

import pytest
from sqlalchemy import delete, select, text, update

from grader.engine.hand_in.files import MAX_UPLOAD_BYTES
from grader.engine.model.report import grader_error
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.handlers import MAX_REQUEST_BYTES
from grader.services.accounts import accounts
from grader.store.models import Result, SignIn, Submission
from tests.fixtures.context import PASSWORD
from tests.fixtures.pages import EXERCISE, code_in, hidden_fields, text_of

CODE = "\n# </textarea> &amp; é\ndef solve(xs):\n    return []\n"
ENCODINGS = ["application/x-www-form-urlencoded", "multipart/form-data"]


@pytest.fixture
def form(student_tab):
    return hidden_fields(student_tab.get(EXERCISE)) | {"source": CODE}


@pytest.fixture
def stored(context):
    def sources():
        with context.reading() as session:
            return session.scalars(select(Submission.source).order_by(Submission.id)).all()

    return sources


def upload(data):
    return {"file": (io.BytesIO(data), "solution.py")}


def send_again(tab, refused, **fields):
    return tab.post(EXERCISE, data=hidden_fields(refused) | {"source": code_in(refused)} | fields)


def test_the_box_starts_from_the_starter_and_then_the_last_submission(student_tab, sigmoid_relu):
    assert code_in(student_tab.get(EXERCISE)) == sigmoid_relu.starter
    student_tab.fill(EXERCISE, source="first")
    student_tab.fill(EXERCISE, source=CODE)
    assert code_in(student_tab.get(EXERCISE)) == CODE
    assert code_in(student_tab.get(f"{EXERCISE}?starter=1")) == sigmoid_relu.starter


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_an_upload_is_stored_as_sent_and_shown_as_text(student_tab, form, stored, encoding):
    student_tab.post(EXERCISE, data=form | upload("# café\r\n".encode(encoding)))
    assert stored() == ["# café\r\n".encode(encoding)]
    assert code_in(student_tab.get(EXERCISE)) == "# café\n"


@pytest.mark.parametrize("path", ["", "/run", "/draft"])
def test_a_file_that_is_not_code_leaves_what_was_typed(student_tab, form, stored, path):
    for data in b"", b"\xef\xbb\xbf \n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR":
        refused = student_tab.post(EXERCISE + path, data=form | upload(data))
        assert (refused.status_code, code_in(refused), stored()) == (422, CODE, [])
        assert code_in(student_tab.get(EXERCISE)) == CODE


def test_a_file_with_an_odd_encoding_breaks_no_page(student_tab, form, grading):
    data = b'<?xml encoding="utf-7"?>+2AA-\x81'
    result = student_tab.post(EXERCISE, data=form | upload(data), follow_redirects=True)
    assert result.status_code == student_tab.get(EXERCISE).status_code == 200


@pytest.mark.parametrize("content_type", ENCODINGS)
def test_the_limit_is_on_the_code_and_not_on_how_it_travels(student_tab, form, stored, content_type):
    def send(line_breaks):
        data = form | {"source": "\r\n" * line_breaks}
        return student_tab.post(EXERCISE, data=data, content_type=content_type)

    assert send(MAX_SOURCE_BYTES).status_code == 303
    refused = send(MAX_SOURCE_BYTES + 1)
    assert refused.status_code == 413
    assert "larger than 256 KiB" in text_of(refused)
    assert refused.text.count("\n" * (MAX_SOURCE_BYTES + 1)) == 1
    assert stored() == [b"\n" * MAX_SOURCE_BYTES]


def test_a_file_that_is_too_large_leaves_what_was_typed(student_tab, form, stored):
    refused = student_tab.post(EXERCISE, data=form | upload(b"#" * (MAX_SOURCE_BYTES + 1)))
    assert (refused.status_code, code_in(refused), stored()) == (413, CODE, [])


def test_a_request_too_large_to_read_says_how_to_get_the_code_back(student_tab, form):
    refused = student_tab.post(EXERCISE, data=form | upload(b"#" * (MAX_UPLOAD_BYTES + MAX_REQUEST_BYTES)))
    assert refused.status_code == 413
    assert "larger than 36 MiB" in text_of(refused)
    assert "Back button" in text_of(refused)


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_stale_token_keeps_the_code(student_tab, form, stored, uploaded):
    extra = upload(CODE.encode("utf-16")) | {"source": "the starter"} if uploaded else {}
    refused = student_tab.post(EXERCISE, data=form | {"csrf_token": "stale"} | extra)
    assert (refused.status_code, stored()) == (400, [])
    send_again(student_tab, refused)
    assert stored() == [CODE.encode()]


@pytest.mark.parametrize("lost", ["cookie", "sign-in"])
def test_an_expired_sign_in_keeps_the_code_through_signing_in(context, student_tab, form, stored, lost):
    if lost == "cookie":
        student_tab.client.delete_cookie("grader")
    with context.writing() as session:
        session.execute(delete(SignIn))
    refused = student_tab.post(EXERCISE, data=form)
    assert "Sign in and submit" in text_of(refused)
    refused = send_again(student_tab, refused, email="student-1@example.edu", password="a wrong guess")
    assert (refused.status_code, stored()) == (422, [])
    send_again(student_tab, refused, email="student-1@example.edu", password=PASSWORD)
    assert stored() == [CODE.encode()]


def test_a_throttled_sign_in_keeps_the_code(tab, monkeypatch):
    monkeypatch.setattr(accounts, "TRIES_FROM_ONE_ADDRESS", 0)
    data = hidden_fields(tab.get("/sign-in")) | {"source": CODE, "email": "a@example.edu", "password": "x"}
    refused = tab.post(EXERCISE, data=data)
    assert (refused.status_code, code_in(refused)) == (429, CODE)


@pytest.mark.parametrize("table", ["sign_ins", "jobs"])
def test_a_database_fault_keeps_the_code(context, student_tab, form, stored, table):
    def rename(old, new):
        with context.writing() as session:
            session.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))

    rename(table, "away")
    refused = student_tab.post(EXERCISE, data=form)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert "Sign in and submit" not in text_of(refused)
    rename("away", table)
    send_again(student_tab, refused)
    assert stored() == [CODE.encode()]


def test_a_bug_of_ours_keeps_the_code(student_tab, form, monkeypatch):
    monkeypatch.setattr("grader.services.submissions.submitting.submit", None)
    refused = student_tab.post(EXERCISE, data=form)
    assert (refused.status_code, code_in(refused)) == (500, CODE)
    assert "NoneType" not in refused.text


def test_a_double_click_is_one_submission_but_back_and_edit_is_another(
    student_tab, form, stored, grade_queued
):
    for source in "first", "second", "first":
        places = set()
        for _click in range(2):
            places.add(student_tab.post(EXERCISE, data=form | {"source": source}).location)
            grade_queued()
        assert len(places) == 1
    assert stored() == [b"first", b"second", b"first"]


def test_the_same_form_can_be_sent_again_after_our_own_fault(context, student_tab, form, grade_queued):
    first = student_tab.post(EXERCISE, data=form).location
    grade_queued()
    with context.writing() as session:
        session.execute(update(Result).values(verdict="grader_error", report=grader_error("x").as_json()))
    assert student_tab.post(EXERCISE, data=form).location != first
