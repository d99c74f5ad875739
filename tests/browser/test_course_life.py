from playwright.sync_api import expect

from tests.fixtures.browser import expect_heading, press, sign_in

ROSTER = "Matrikel;Name;Email\r\n00123;Étudiante Une;s1@example.edu\r\n".encode("cp1252")


def test_a_course_is_created_given_a_roster_copied_and_deleted(page, site, admin):
    page.goto(f"{site}/courses/new")
    sign_in(page, "admin@example.edu")
    page.get_by_label("Title").fill("Algebra")
    press(page, "Create the course")
    expect_heading(page, "Algebra")

    page.goto(f"{site}/courses/algebra/people/import")
    page.get_by_label("Roster file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": ROSTER}
    )
    press(page, "Preview")
    page.get_by_label("Matrikel").select_option("student id")
    press(page, "Preview with these columns")
    expect(page.get_by_role("region", name="New")).to_contain_text("00123")
    press(page, "Import")
    expect(page.get_by_role("status")).to_contain_text("1 new")

    page.goto(f"{site}/courses/algebra/settings")
    page.get_by_label("Course page").fill("Welcome to algebra.")
    press(page, "Save the settings")
    page.get_by_role("link", name="Copy for a new term").click()
    page.get_by_label("Title").fill("Spring")
    press(page, "Copy the course")
    expect(page.get_by_text("Welcome to algebra.")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Delete this course").click()
    page.get_by_label("Type spring to confirm").fill("spring")
    press(page, "Delete the course")
    expect(page.get_by_role("status")).to_have_text("The course is deleted.")
    expect(page.get_by_text("Spring")).to_have_count(0)
