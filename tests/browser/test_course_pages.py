"""What only a browser shows of a course's pages: its time zone, and where the tabs are."""

from playwright.sync_api import expect

from grader.services.accounts import accounts
from tests.fixtures.browser import expect_heading, sign_in


def test_first_courses_are_in_the_browsers_zone(context, site, browser):
    with browser.new_context(timezone_id="Asia/Tokyo") as tokyo:
        page = tokyo.new_page()
        page.goto(f"{site}/setup/{accounts.new_setup_token(context)}")
        page.get_by_label("Name").fill("Administrator")
        sign_in(page, "admin@example.edu", "Create administrator")
        page.get_by_role("link", name="Settings").click()
        expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")


def test_a_new_course_suggests_the_browsers_zone_and_its_tabs_stay_put(classroom, site, browser):
    with browser.new_context(timezone_id="Europe/Paris", viewport={"width": 1600, "height": 700}) as paris:
        page = paris.new_page()
        page.goto(f"{site}/courses/new")
        sign_in(page, classroom.email_of(classroom.instructor))
        expect_heading(page, "New course")
        expect(page.get_by_label("Time zone")).to_have_value("Europe/Paris")
        places = []
        for path in "", "/assignments", "/authoring/double", "/gradebook", "/tokens", "/settings":
            page.goto(f"{site}/courses/algebra{path}")
            box = page.locator(".tabs").bounding_box()
            places.append((box["x"], box["width"]))
        assert len(set(places)) == 1
