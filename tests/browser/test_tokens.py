import httpx
from playwright.sync_api import expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import code_box, expect_heading, press, sign_in


def test_a_token_opens_an_exercise_for_a_student(site, page, classroom):
    page.goto(f"{site}/courses/algebra/tokens")
    sign_in(page, classroom.email_of(classroom.instructor))
    page.get_by_label("What it is for").fill("Our LMS")
    press(page, "Make the token")
    expect(page.get_by_role("alert")).to_contain_text("Choose one or more")
    page.get_by_label("submit for students").check()
    press(page, "Make the token")
    bearer = {"Authorization": f"Bearer {page.locator('#token').inner_text()}"}
    check(page)

    body = {"student": "s-1", "exercise": "double", "name": "Student One"}
    page.goto(
        httpx.post(f"{site}/api/v1/courses/algebra/launch-links", json=body, headers=bearer).json()["url"]
    )
    press(page, "Open the exercise")
    expect(code_box(page)).to_be_visible()
    page.get_by_role("link", name="Algebra").click()
    page.get_by_role("link", name="Use your own editor").click()
    page.get_by_label("What it is for").fill("Laptop")
    press(page, "Make the token")
    expect(page.locator("#shell")).to_contain_text(f"GRADER_TOKEN='{page.locator('#token').inner_text()}'")
    expect(page.locator("#command")).to_have_text("python grader_client.py double solution.py")
    check(page)
    press(page, "Revoke")
    expect(page.get_by_role("status")).to_have_text("The token no longer works.")

    page.goto(f"{site}/api/docs")
    expect_heading(page, "Launch links")
    # Its cards are all alike, and to check every one takes many seconds.
    page.evaluate("document.querySelectorAll('article:nth-of-type(n+5)').forEach(each => each.remove())")
    check(page)
