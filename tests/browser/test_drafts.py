"""No code is lost to a cut connection, an old tab or a slip of the hand."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect
from sqlalchemy import update

from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.core.text import new_token
from grader.services.submissions import code_drafts
from grader.services.submissions.code_drafts import Edit, Stamp
from grader.store.models import Exercise, Submission
from grader.store.models.assignments import Assignment
from tests.fixtures.browser import code_box, expect_code, expect_heading, press, settle, sign_in
from tests.fixtures.context import PASSWORD, count_rows, on_postgresql, starter_exercise
from tests.fixtures.pages import EXERCISE
from tests.fixtures.processes import wait_until
from tests.fixtures.visitor import SOLUTION


class Stored:
    """The student's code as the server has it."""

    def __init__(self, exercise):
        self.exercise = exercise

    @property
    def draft(self):
        latest = code_drafts.latest_work(self.exercise)
        return latest and latest.text

    @property
    def earlier(self):
        return [draft.text for draft in code_drafts.earlier_drafts(self.exercise)]

    def save_elsewhere(self, text):
        latest = code_drafts.latest_work(self.exercise)
        edit = Edit(text.encode(), latest.id if latest else "", Stamp(new_token()))
        code_drafts.save_code_draft(self.exercise, edit)


@pytest.fixture
def stored(context, student):
    return Stored(starter_exercise(context, student))


@pytest.fixture
def relay(relay_to, site):
    return relay_to(site)


def open_lesson(page, relay):
    page.goto(relay.url + EXERCISE)
    sign_in(page)
    page.wait_for_selector(".enhanced")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def retype(page, text):
    code_box(page).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def expect_status(page, words):
    expect(page.locator("#draft-status")).to_contain_text(words)


def test_code_outlasts_a_cut_connection_and_a_newer_draft(page, relay, stored, sigmoid_relu):
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    stored.save_elsewhere("old")
    open_lesson(page, relay)
    follow(page, "Start afresh")
    expect_code(page, sigmoid_relu.starter)
    settle(page)

    relay.cut()
    retype(page, "fresh")
    expect_status(page, "Not saved yet")
    with suppress(Error):
        page.reload()
    expect(page.locator("#work")).to_have_count(0)
    assert (warnings, stored.draft) == (["beforeunload"], "old")
    relay.mend()
    page.goto(relay.url + EXERCISE)
    expect_code(page, "fresh")
    expect_status(page, "Draft saved")
    assert (stored.draft, stored.earlier) == ("fresh", ["old"])

    # Neither a button nor a reload makes an old tab's code pass for an edit.
    stored.save_elsewhere("fresh and newer")
    press(page, "Open hint 1")
    expect(page.locator("#hints li")).to_have_count(1)
    page.reload()
    expect_code(page, "fresh and newer")
    settle(page)

    stored.save_elsewhere("fresh and newer still")
    retype(page, "mine")
    press(page, "Open hint 2")
    expect(page.locator("#conflict")).to_be_visible()
    assert (stored.draft, stored.earlier) == ("fresh and newer still", ["mine", "old"])
    press(page, "Keep this code")
    expect(page.locator("#conflict")).to_be_hidden()
    assert (stored.draft, stored.earlier) == ("mine", ["fresh and newer still", "old"])
    assert warnings == ["beforeunload"]


def test_only_an_edit_replaces_the_draft_and_history_gives_it_back(page, relay, stored, sigmoid_relu):
    stored.save_elsewhere("precious")
    open_lesson(page, relay)
    follow(page, "Start afresh")
    expect_code(page, sigmoid_relu.starter)
    settle(page)
    page.get_by_role("link", name="Back to your draft").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Your call")).to_be_focused()

    right = sigmoid_relu.lesson.quiz[0].answer
    page.locator("[name=quiz-0]").nth(right).check()
    press(page, "Check my answers")
    expect(page.locator("#quiz .good")).to_be_visible()
    page.locator("[name=quiz-0]").nth(0 if right else 1).check()
    expect(page.locator("#quiz .good")).to_be_hidden()
    expect(page.get_by_text("1 of 3 right")).to_be_hidden()

    def upload(data):
        page.get_by_label("Upload a file").set_input_files(
            {"name": "a.py", "mimeType": "text/plain", "buffer": data}
        )

    upload(b"#" * (MAX_SOURCE_BYTES + 1))
    expect(page.get_by_role("alert")).to_contain_text("256 KiB")
    upload(b"\x89PNG\r\n\x1a\n\0\0")
    expect(page.get_by_role("alert")).to_contain_text("not text")
    assert (stored.draft, stored.earlier) == ("precious", [])
    upload(b"uploaded")
    expect_code(page, "uploaded")

    # A link saves first, so there is no warning to answer.
    page.on("dialog", lambda dialog: dialog.dismiss())
    code_box(page).fill("uploaded and edited")
    follow(page, "History")
    expect_heading(page, "Earlier drafts")
    stored.save_elsewhere("uploaded and edited elsewhere")
    page.go_back()
    expect_code(page, "uploaded and edited elsewhere")
    follow(page, "History")
    follow(page, "Compare")
    expect(page.locator(".diff ins")).to_have_text("precious")
    follow(page, "Restore")
    expect_code(page, "precious")
    press(page, "Keep this code")
    expect_status(page, "Draft saved")
    assert (stored.draft, stored.earlier) == ("precious", ["uploaded and edited elsewhere"])


def test_a_failed_save_is_retried_and_signing_out_asks_first(page, relay, stored):
    open_lesson(page, relay)
    relay.cut()
    code_box(page).fill("unsaved")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    with page.expect_event("dialog"):
        press(page, "Sign out")
    relay.mend()
    expect_status(page, "Draft saved")
    expect(page.get_by_role("alert")).to_contain_text("The connection is back")
    assert stored.draft == "unsaved"
    assert "signing out discards it" in questions[0]


def test_the_same_in_firefox(firefox, relay, stored, sigmoid_relu):
    def expect_page(code, status=""):
        wait_until(lambda: firefox.read(".enhanced #source", "id"), "the editor")
        assert firefox.read("#source", "value") == code
        wait_until(lambda: status in firefox.read("#draft-status", "textContent"), status)

    stored.save_elsewhere("old")
    firefox.open(f"{relay.url}{EXERCISE}?starter=1")
    firefox.type("#email", "student-1@example.edu")
    firefox.type("#password", PASSWORD)
    firefox.click("main form button")
    expect_page(sigmoid_relu.starter)

    relay.cut()
    firefox.retype_code("fresh")
    expect_page("fresh", "Not saved yet")
    firefox.reload()
    assert (firefox.read("#work", "id"), stored.draft) == (None, "old")
    relay.mend()
    firefox.reload()
    expect_page("fresh", "Draft saved")
    assert (stored.draft, stored.earlier) == ("fresh", ["old"])

    # Firefox fills a reloaded form with what it held before.
    stored.save_elsewhere("fresh and newer")
    firefox.reload()
    expect_page("fresh and newer")

    stored.save_elsewhere("fresh and newer still")
    firefox.retype_code("mine")
    firefox.click("#hints button")
    expect_page("mine", "Kept in History")
    firefox.click("#conflict button")
    expect_page("mine", "Draft saved")
    assert (stored.draft, stored.earlier) == ("mine", ["fresh and newer still", "old"])


def test_an_old_tab_holds_its_code_back_from_the_next_person(context, page, relay, stored, new_student):
    classmate = Stored(starter_exercise(context, new_student(2)))
    open_lesson(page, relay)
    page.context.clear_cookies()
    other = page.context.new_page()
    other.goto(relay.url + EXERCISE)
    sign_in(other, "student-2@example.edu")
    other.wait_for_selector(".enhanced")
    code_box(page).fill("private")
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("opened by someone else")
    expect_status(page, "Not saved yet")
    assert (classmate.draft, count_rows(context, Submission)) == (None, 0)

    press(other, "Sign out")
    sign_in(other)
    expect(other.locator(".person")).to_have_text("Student 1")
    page.reload()
    expect_status(page, "Draft saved")
    assert (stored.draft, classmate.draft) == ("private", None)


@on_postgresql
def test_lost_answers_and_new_terms_in_the_scaled_mode(
    context, stored, page, relay_to, redis_url, start_serve, start_worker
):
    settings = {"database_url": context.settings.database_url, "redis_url": redis_url}
    start_worker(**settings)
    relay = relay_to(start_serve(**settings).url)
    open_lesson(page, relay)

    # The page never hears that this was saved, and its next edit is still no conflict.
    relay.lose_answers()
    code_box(page).fill(SOLUTION[:5])
    press(page, "Open hint 1")
    wait_until(lambda: stored.draft == SOLUTION[:5])
    relay.cut()
    code_box(page).fill(SOLUTION)
    relay.mend()

    with context.writing() as session:
        session.add(
            exam := Assignment(
                course_id=stored.exercise.course.id, title="Exam", max_attempts=1, is_draft=False
            )
        )
        session.flush()
        session.execute(update(Exercise).filter_by(id=stored.exercise.id).values(assignment_id=exam.id))
    page.get_by_role("button", name="Submit").dblclick(delay=100)
    expect(page.get_by_role("alert")).to_contain_text("This would use your last attempt.")
    expect_heading(page, "Exam")
    assert (count_rows(context, Submission), stored.draft, stored.earlier) == (0, SOLUTION, [])
    press(page, "Submit")
    expect_heading(page, "Passed")
    assert count_rows(context, Submission) == 1
