from playwright.sync_api import expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, sign_in
from tests.fixtures.classroom import scoring
from tests.fixtures.context import grade_next
from tests.fixtures.regrades import publish_fix


def test_see_what_goes_wrong_then_regrade(site, page, classroom, context, sandbox, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    for name in "<b>One</b>", "Two":
        classroom.submit(classroom.enrol(name=name), scoring(2) + b"  # </code><script>")
    grade_queued()
    page.goto(f"{site}/courses/algebra/insight")
    sign_in(page, classroom.email_of(classroom.instructor))
    check(page)
    page.get_by_role("link", name="Sample").click()
    group = page.locator(".group")
    expect(group).to_contain_text("2 students")
    expect(group.locator("code")).to_contain_text("</code><script>")
    page.get_by_text("Who is in this group").click()
    check(page)
    group.get_by_role("link", name="submission").last.click()
    expect(page.locator("main")).to_contain_text("solve(3) returned 0")

    publish_fix(classroom)
    page.goto(f"{site}/courses/algebra/regrades/double")
    press(page, "Preview a regrade")
    expect(page.get_by_text("0 of 3 submissions graded.")).to_be_visible()
    check(page)
    assert grade_next(context, sandbox)
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")
    grade_queued()
    expect_heading(page, "The preview is ready")
    expect(page.get_by_role("row", name="<b>One</b>").get_by_role("cell")).to_have_text(["5", "10", "+5"])
    check(page)
    press(page, "Apply")
    expect(page.get_by_role("status")).to_have_text("The regrade is applied to 3 submissions.")
    expect(page.get_by_text("nothing to regrade")).to_be_visible()
