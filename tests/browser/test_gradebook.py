"""From the gradebook to an override, a comment and an export, with axe-core on each page."""

from playwright.sync_api import expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, sign_in
from tests.fixtures.gradebook import add_student


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def test_an_assistant_overrides_comments_and_exports(site, page, marked):
    add_student(marked, "Absent", external_id="007")
    page.goto(f"{site}/courses/algebra/gradebook")
    sign_in(page, marked.email_of(marked.assistant))
    expect_heading(page, "Gradebook")
    check(page)
    follow(page, marked.student.name)
    follow(page, "Double")
    page.get_by_label("Points").fill("8,5")
    page.get_by_label("Reason").fill("The network was down")
    press(page, "Set the mark")
    expect(page.get_by_text("Staff set this mark.")).to_be_visible()
    check(page)

    follow(page, "submission of")
    page.get_by_label("Comment").fill("Well done")
    press(page, "Save the comment")
    expect(page.get_by_role("heading", name="Comment from")).to_be_visible()
    follow(page, "Their mark and submissions")
    follow(page, "Gradebook")
    follow(page, "Export")
    page.get_by_label("Format").select_option("Canvas")
    page.get_by_label("A column for each").select_option("Assignment")
    press(page, "Continue")
    expect(page.get_by_text("Canvas could not match 1 student.")).to_be_visible()
    check(page)
    with page.expect_download() as download:
        follow(page, "Download")
    assert download.value.suggested_filename == "algebra-marks-canvas.csv"
    lines = download.value.path().read_text().splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["Week 1", "15", "", "8.5"]
