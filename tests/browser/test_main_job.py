"""A real browser on a real `grader serve`."""

import pytest
from playwright.sync_api import expect

from grader.doors import MAX_REQUEST_BYTES
from tests.fixtures.context import PASSWORD
from tests.fixtures.processes import PATIENCE_SECONDS
from tests.fixtures.visitor import SOLUTION

HTML = "</textarea></pre><img id=planted src=x>"


def create_account(page, link, name, email, button):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("heading", name="Starter course", exact=True)).to_be_visible()


def open_exercise(page):
    page.get_by_role("link", name="Sigmoid and ReLU activations").click()


def submit(page, source=None):
    if source is not None:
        page.get_by_label("Your solution").fill(source)
    page.get_by_role("button", name="Submit").click()


def expect_heading(page, name):
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


@pytest.fixture
def serve(start_serve, page):
    """A new server, with its administrator signed in on `page`."""
    serve = start_serve()
    create_account(page, serve.setup_link, "Admin One", "admin-1@example.edu", "Create administrator")
    return serve


def test_a_pasted_solution_is_graded_and_outlasts_a_restart(serve, page):
    complaints = []  # A breach of the CSP and a missing file both show here.
    page.on("console", lambda message: complaints.append(message.text))
    open_exercise(page)
    expect(page.locator("math mfrac").first).to_be_visible()
    submit(page, SOLUTION)
    expect_heading(page, "Passed")
    assert complaints == []

    serve.restart()
    assert "/setup/" not in serve.output
    page.reload()
    expect_heading(page, "Passed")
    page.get_by_role("link", name="Your history").click()
    expect(page.locator(".entry")).to_contain_text(["100%"])


def test_a_student_joins_on_a_phone_without_javascript_and_html_stays_text(serve, page, browser):
    link = page.get_by_role("link", name="/join/").inner_text()
    with browser.new_context(java_script_enabled=False, viewport={"width": 390, "height": 800}) as phone:
        phone.set_default_timeout(PATIENCE_SECONDS * 1000)
        student = phone.new_page()
        create_account(student, link, HTML, "student-1@example.edu", "Join the course")
        open_exercise(student)
        source = f"\ndef solve(xs):\n    print({HTML!r})\n    raise ValueError({HTML * 9!r})\n"
        submit(student, source)
        expect_heading(student, "Failed")
        expect(student.locator(".person")).to_have_text(HTML)
        expect(student.locator("dt:text('Printed') + dd").first).to_have_text(HTML)
        expect(student.locator("#line-4.faulty")).to_contain_text(HTML)
        expect(student.locator("#planted")).to_have_count(0)
        assert student.evaluate("document.documentElement.scrollWidth") == 390

        student.get_by_role("link", name="Back to the exercise").click()
        expect(student.get_by_label("Your solution")).to_have_value(source)
        saved = {"name": "solution.py", "mimeType": "text/x-python", "buffer": SOLUTION.encode("utf-16")}
        student.get_by_label("upload a file").set_input_files(saved)
        submit(student)
        expect_heading(student, "Passed")


def test_typed_code_survives_back_a_huge_file_and_a_lost_sign_in(serve, page):
    open_exercise(page)
    submit(page, "def solve(xs): return 1")
    expect_heading(page, "Failed")
    page.go_back()

    huge = {"name": "data.py", "mimeType": "text/plain", "buffer": b"#" * MAX_REQUEST_BYTES}
    page.get_by_label("upload a file").set_input_files(huge)
    submit(page, SOLUTION)
    expect_heading(page, "Too large")
    page.go_back()
    expect(page.get_by_label("Your solution")).to_have_value(SOLUTION)

    page.get_by_label("upload a file").set_input_files([])
    page.context.clear_cookies()
    submit(page)
    page.get_by_label("Email").fill("admin-1@example.edu")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in and submit").click()
    expect_heading(page, "Passed")


def test_back_shows_no_code_after_signing_out(serve, page):
    open_exercise(page)
    page.get_by_role("button", name="Sign out").click()
    expect_heading(page, "Sign in")
    page.go_back()
    expect_heading(page, "Sign in")
