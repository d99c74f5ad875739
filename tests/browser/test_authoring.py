"""From a new exercise to a published one, with axe-core on each page."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, settle, sign_in

CUBES = "def solve(xs):\n    return sum(x**3 for x in xs)"


def test_an_instructor_writes_tries_and_publishes(site, page, classroom, warm_builds):
    page.goto(f"{site}/courses/algebra/authoring")
    sign_in(page, classroom.email_of(classroom.instructor))
    page.get_by_label("Slug").fill("Sum of cubes")
    check(page)
    press(page, "Create")
    page.get_by_label("Statement").fill("Add up the **cubes**, $x^3$.")
    expect(page.locator("#preview strong")).to_have_text("cubes")
    page.locator(".cm-content[aria-label='Reference solution']").fill(CUBES)
    press(page, "Publish")
    expect_heading(page, "Saved, but not sound yet")
    check(page)
    page.get_by_label("Returns of case 1").fill("20")
    press(page, "Try it as a student")
    page.locator(".cm-content[aria-label='Your solution']").fill(CUBES)
    press(page, "Submit")
    expect_heading(page, "Passed")
    check(page)
    page.get_by_role("link", name="Back to the editor").click()
    settle(page)
    page.get_by_label("Open to students for practice").check()
    press(page, "Publish")
    expect(page.get_by_role("status")).to_contain_text("Every student in the course can see it now")
