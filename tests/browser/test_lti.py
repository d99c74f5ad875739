"""Grader inside a cross-site frame of an LMS that `lti1p3platform` runs."""

import pytest
from flask import request, request_finished
from playwright.sync_api import expect

from tests.fixtures.browser import code_box, expect_heading, press
from tests.fixtures.classroom import scoring


@pytest.fixture
def lms(lms, site, classroom):
    lms.tool = site
    lms.tie(classroom)
    return lms


def solve(where, quarters):
    code_box(where).fill(scoring(quarters).decode())
    press(where, "Submit")
    expect(where.locator("#result")).to_contain_text(f"{25 * quarters}%")


def test_pick_launch_solve_and_the_mark_is_in_the_lms(lms, page, new_classroom, grading, deliver):
    complaints = []  # A breach of the CSP shows in the console.
    page.on(
        "console", lambda message: "favicon" in message.location["url"] or complaints.append(message.text)
    )
    page.goto(lms.page(lms.link("teacher-1", picking=True)))
    frame = page.frame_locator("iframe")
    frame.get_by_role("checkbox").first.check()
    press(frame, "Add to the LMS")
    expect_heading(frame, "Linked")
    custom = lms.picked[0]["custom"]

    page.goto(lms.page(lms.link("teacher-1")))  # A plain form, and the notice that follows it.
    frame.get_by_role("link", name="Settings").click()
    frame.get_by_label("Title").fill("Algebra II")
    frame.get_by_label("Title").press("Enter")
    expect(frame.locator(".notice.good")).to_be_visible()

    lms.tie(new_classroom("biology"), "course-2")
    page.goto(
        lms.page(lms.link(custom=custom, column="a"), lms.link(course="course-2", custom=custom, column="b"))
    )
    first, second = (page.frame_locator(f"iframe >> nth={number}") for number in (0, 1))
    expect(code_box(second)).to_be_visible()
    solve(first, 4)
    solve(second, 1)
    deliver()
    marks = {key: (score["scoreGiven"], score["scoreMaximum"]) for key, score in lms.scores.items()}
    assert marks == {("a", "student-1"): (10, 10), ("b", "student-1"): (2.5, 10)}
    assert [text for text in complaints if "Cleared data types" not in text] == []


def test_a_first_link_is_picked_after_adding_exercises(lms, page):
    page.goto(lms.page(lms.link("teacher-1", course="new-course", picking=True)))
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Add exercises").click()
    frame.get_by_role("link", name="pick what to link").click()
    frame.get_by_role("checkbox").first.check()
    press(frame, "Add to the LMS")
    expect_heading(frame, "Linked")


def test_where_a_frame_keeps_no_cookies_a_new_window_does(lms, app, page, grading, deliver):
    def drop_cookies(_app, response):
        """As Safari does. Chromium keeps partitioned cookies even when it blocks third parties."""
        if request.headers.get("Sec-Fetch-Dest") == "iframe":
            response.headers.remove("Set-Cookie")

    with request_finished.connected_to(drop_cookies, app):
        page.goto(lms.page(lms.link(custom={"activity": "exercise:double"}, column="a")))
        with page.expect_popup() as opened:
            press(page.frame_locator("iframe"), "Open in a new window")
        solve(opened.value, 2)
    deliver()
    assert lms.scores["a", "student-1"]["scoreGiven"] == 5
