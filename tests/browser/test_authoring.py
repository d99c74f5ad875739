"""From a new exercise to a published one, with axe-core on each page."""

from playwright.sync_api import expect

from grader.engine.building.paths import checked_files
from grader.services.access.course_access import get_course
from grader.services.authoring import editing
from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, settle, sign_in
from tests.fixtures.homework import HOMEWORK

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


def test_an_editor_that_comes_back_from_the_cache_catches_up_with_its_own_save(
    site, page, classroom, warm_builds
):
    editor = f"{site}/courses/algebra/authoring/double"
    page.goto(editor)
    sign_in(page, classroom.email_of(classroom.instructor))
    settle(page)
    cached = page.request.get(editor)
    page.get_by_label("Statement").fill("Mine")
    press(page, "Try it as a student")
    expect(page.get_by_role("link", name="Back to the editor")).to_be_visible()
    settle(page)
    # Chromium does this only now and then.
    page.route(editor, lambda route: route.fulfill(response=cached), times=1)
    page.evaluate("history.back()")
    expect(page.locator("#editor [name=revision]")).to_have_value("1")
    expect(page.get_by_label("Statement")).to_have_value("Mine")


def test_back_never_puts_old_values_over_newer_work(site, page, context, classroom, warm_builds):
    course, editor = (
        get_course(context, classroom.instructor, "algebra"),
        f"{site}/courses/algebra/authoring/double",
    )
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(editor)
    sign_in(page, classroom.email_of(classroom.instructor))
    page.get_by_label("Statement").fill("Mine")
    page.get_by_label("Remove case 2").check()
    press(page, "Try it as a student")
    expect(page.get_by_role("link", name="Back to the editor")).to_be_visible()
    draft = editing.get_draft(course, "double")
    theirs = editing.save_draft(course, "double", draft.files | {"statement.md": b"Theirs"}, draft.revision)
    page.go_back()
    expect(page.get_by_label("Statement")).to_have_value("Theirs")
    settle(page)
    press(page, "Save draft")
    expect(page.get_by_role("status")).to_have_text("The draft is saved.")
    assert editing.get_draft(course, "double") == theirs

    page.goto(editor)
    settle(page)
    page.locator(".cm-content[aria-label='Starter']").fill("# not saved")
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_text("Current")).to_be_visible()
    check(page)
    page.go_back()
    expect(page.locator(".cm-content[aria-label='Starter']")).to_have_text("# not saved")


def test_a_homework_is_edited_in_its_parts_and_files(site, page, context, classroom, warm_builds):
    classroom.add_exercise("homework", checked_files(HOMEWORK.items()))
    page.goto(f"{site}/courses/algebra/authoring/homework")
    sign_in(page, classroom.email_of(classroom.instructor))
    settle(page)
    press(page, "Save draft")
    expect(page.get_by_role("status")).to_have_text("Nothing differs from the published version.")
    page.locator("summary", has_text="provided/helper.py").click()
    page.locator(".cm-content[aria-label='Code of provided/helper.py']").fill("K = 6")
    page.locator("summary", has_text="100%.bin").click()
    page.get_by_label("100%.bin").first.set_input_files({"name": "x", "mimeType": "", "buffer": b"\0"})
    page.get_by_label("Title of the part").last.fill("Networks")
    check(page)
    press(page, "Try it as a student")
    page.get_by_role("tab", name="nets/two.py").click()
    expect(page.locator(".cm-content[aria-label='nets/two.py']")).to_be_visible()
    files = editing.get_draft(get_course(context, classroom.instructor, "algebra"), "homework").files
    assert files.keys() == HOMEWORK.keys()
    assert (files["provided/helper.py"], files['provided/a "set" 100%.bin']) == (b"K = 6", b"\0")
    assert b'[parts.second]\ntitle = "Networks"' in files["exercise.toml"]
