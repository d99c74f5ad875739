from playwright.sync_api import expect
from standardwebhooks import Webhook as Verifier

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, sign_in
from tests.fixtures.classroom import scoring


def test_add_test_retry_turn_off_and_delete(site, page, classroom, receiver, grade_queued, deliver):
    address = f"{site}/courses/algebra/webhooks"
    page.goto(address)
    sign_in(page, classroom.email_of(classroom.instructor))
    page.get_by_label("Address").fill("ftp://lms.example.edu")
    press(page, "Add webhook")
    expect(page.get_by_role("alert")).to_contain_text("must look like https://")
    page.get_by_label("Address").fill(f"{receiver.url}/hook")
    press(page, "Add webhook")
    secret = page.locator("#secret").inner_text()
    check(page)

    classroom.submit(classroom.student, scoring(3))
    grade_queued()
    deliver()
    press(page, "Send a test")
    expect_heading(page, "Deliveries")
    receiver.answer = "<h1>Oops</h1> " + "x" * 200, 500
    deliver()
    page.get_by_role("link", name="Refresh").click()
    expect(page.locator(".delivery pre")).to_contain_text("HTTP 500: <h1>Oops</h1>")
    check(page)
    receiver.answer = "", 204
    press(page, "Retry")
    expect(page.get_by_role("status")).to_contain_text("on its way again")
    deliver()
    assert Verifier(secret).verify(*receiver.received[-1])["type"] == "test"
    page.get_by_role("link", name="Failed").click()
    expect(page.get_by_text("There are no failed deliveries.")).to_be_visible()

    page.goto(address)
    assert secret not in page.content()
    page.get_by_text("Change or delete").click()
    page.locator(".webhook").get_by_label("submission.graded").uncheck()
    press(page, "Save events")
    expect(page.get_by_text("Gets grade.changed.")).to_be_visible()
    press(page, "Turn off")
    expect(page.locator(".webhook .badge")).to_have_text("Off")
    page.get_by_text("Change or delete").click()
    press(page, "Delete")
    expect(page.get_by_role("status")).to_have_text("The webhook is deleted.")
    expect(page.locator(".webhook")).to_have_count(0)
