"""An instructor brings in an assistant, settles the roster and resets a password."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, sign_in
from tests.fixtures.classroom import scoring
from tests.fixtures.people import joins, on_roster, submit_for


def test_bringing_people_in(site, page, classroom):
    for number, name in enumerate(["Student One", "Student Two", "Student Three"], 1):
        on_roster(
            classroom, name, external_id=f"00{number}", email=f"student-{number}@example.edu", section="A"
        )
    submit_for(classroom, "001", scoring(1))
    joins(classroom, "student-1@example.edu", "Student One")
    joins(classroom, "student-2@example.edu", "Student Two")
    page.goto(f"{site}/courses/algebra/people")
    sign_in(page, classroom.email_of(classroom.instructor))
    expect_heading(page, "People")
    check(page)

    page.get_by_role("link", name="Check the matches").click()
    expect_heading(page, "The same person?")
    check(page)
    press(page, "Confirm those ticked")
    page.get_by_role("link", name="Student One").click()
    press(page, "Make a reset link")
    reset = page.locator("#link").inner_text()
    check(page)

    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="Invite people").click()
    press(page, "Make an invitation")
    invitation = page.locator("#link").inner_text()
    check(page)
    press(page, "Sign out")
    expect_heading(page, "Sign in")

    page.goto(invitation)
    page.get_by_label("Name").fill("Assistant Two")
    sign_in(page, "assistant-2@example.edu", "Accept the invitation")
    expect(page.get_by_role("link", name="Gradebook", exact=True)).to_be_visible()

    page.goto(reset)
    page.get_by_label("New password").fill("a new password")
    press(page, "Set the password")
    expect(page.get_by_role("banner")).to_contain_text("Student One")
