from playwright.sync_api import expect

from grader.services.similarity.comparing import compare_next
from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, sign_in
from tests.fixtures.classroom import scoring
from tests.fixtures.similarity import WITH_STARTER, answer, copy_of


def test_compare_and_read_a_pair(site, page, classroom, context, grade_queued):
    classroom.add_exercise("double", WITH_STARTER)
    one, two = classroom.enrol(name="<b>One</b>"), classroom.enrol(name="Two")
    for actor, source in (
        (two, scoring(1)),
        (one, answer(2)),
        (classroom.student, answer(3)),
        (two, copy_of(2)),
    ):
        classroom.submit(actor, source)
    grade_queued()
    page.goto(f"{site}/courses/algebra/insight/double")
    sign_in(page, classroom.email_of(classroom.assistant))
    page.get_by_role("link", name="Similarity").click()
    press(page, "Compare")
    expect_heading(page, "Comparing")
    compare_next(context)
    expect_heading(page, "1 pair to look at")
    check(page)
    page.get_by_role("link", name="<b>One</b> and Two").click()
    expect(page.locator("main")).to_contain_text("evidence for you to weigh")
    expect(page.locator("mark:visible", has_text="np.eye")).to_have_count(2)
    page.get_by_text("Show all of both").click()
    expect(page.locator(".compared > div:visible", has_text="line.strip").first).to_be_visible()
    expect(page.locator("mark", has_text="1e-12")).to_have_count(0)
    expect(page.get_by_role("region", name="Both students").locator("tbody tr")).to_have_count(3)
    check(page)
