"""A double click, a reload and a shared computer, as a browser does them."""

import re
import threading

from flask import request, request_finished, request_started
from playwright.sync_api import expect

from grader.store.models import ApiToken, Submission
from tests.fixtures.browser import code_box, expect_heading, press, sign_in
from tests.fixtures.context import PASSWORD, count_rows
from tests.fixtures.pages import EXERCISE
from tests.fixtures.processes import PATIENCE_SECONDS


def click_twice(app, page, name, leads_to):
    """The second click comes when the first has been acted on, and the browser never reads its response."""
    acted, sent_again = threading.Event(), threading.Event()

    def started(_app):
        if request.method == "POST" and acted.is_set():
            sent_again.set()

    def finished(_app, response):
        if request.method == "POST" and not acted.is_set():
            acted.set()
            sent_again.wait(PATIENCE_SECONDS)

    # The page has to do the clicking, since Playwright waits for a navigation that is under way.
    clicks = "button => { button.click(); setTimeout(() => button.click(), 1000) }"
    with (
        request_started.connected_to(started, app),
        request_finished.connected_to(finished, app),
    ):
        page.get_by_role("button", name=name).evaluate(clicks)
        expect(page).to_have_url(leads_to)
    assert sent_again.is_set()


def test_a_double_click_joins_and_a_reload_shows_the_same_token(app, context, page, site, join_token):
    page.goto(f"{site}/join/{join_token}")
    for label, value in ("Name", "Student One"), ("Email", "one@example.edu"), ("Password", PASSWORD):
        page.get_by_label(label).fill(value)
    click_twice(app, page, "Join", f"{site}/courses/starter")

    page.goto(f"{site}/courses/starter/own-editor")
    page.locator("input[name=name]").fill("Laptop")
    with page.expect_navigation():
        page.locator("main form button").last.click()
    shown = page.locator("main").inner_text()
    page.reload()
    assert "grader_" in shown and page.locator("main").inner_text() == shown
    assert count_rows(context, ApiToken) == 1

    press(page, "Sign out")
    expect_heading(page, "Sign in")
    page.evaluate("history.go(-2)")
    expect(page).to_have_url(re.compile(r"/sign-in\?next="))


def test_an_old_tab_cannot_submit_as_the_next_person(context, page, site, student, new_student):
    new_student(2)
    page.goto(site + EXERCISE)
    sign_in(page)
    page.wait_for_selector(".enhanced")
    other = page.context.new_page()
    other.goto(f"{site}/sign-in")
    sign_in(other, "student-2@example.edu")
    expect(other.locator(".person")).to_contain_text("2")
    code_box(page).fill("# mine")
    for _ in range(2):
        press(page, "Submit")
        expect(page.get_by_text("opened by someone else").first).to_be_visible()
    assert count_rows(context, Submission) == 0
    page.evaluate("document.getElementById('work').submit()")
    expect_heading(page, "Not sent")
