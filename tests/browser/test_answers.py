"""Written answers with the lesson page's script."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import press, sign_in
from tests.fixtures.hand_ins import ESSAY, WITH_A_QUESTION, answered_notebook, publish

pytestmark = pytest.mark.usefixtures("warm_builds", "student")


def test_an_answer_is_previewed_kept_and_submitted(context, admin, page, site, grading):
    errors = []
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("pageerror", lambda error: errors.append(error.message))
    page.goto(address := site + publish(context, admin, WITH_A_QUESTION))
    sign_in(page)
    page.wait_for_selector(".enhanced")
    box = page.get_by_role("textbox", name="Why it overfits")
    file = {"name": "a.ipynb", "mimeType": "application/json", "buffer": answered_notebook("It is $x^2$.")}
    page.get_by_label("Upload a file").set_input_files(file)
    expect(box).to_have_value("It is $x^2$.")
    expect(page.locator(".preview math")).to_be_visible()
    press(page, "Submit")
    expect(page.locator("#result")).to_contain_text("was taken from cell 1")

    publish(context, admin, ESSAY)
    page.goto(f"{address}?starter=1")
    page.wait_for_selector(".enhanced")
    expect(page.locator("#code")).to_have_count(0)
    page.route("**/draft", lambda route: route.abort())
    box.fill("Typed offline.")
    expect(page.locator("#draft-status")).to_contain_text("Not saved yet")
    page.reload()
    expect(box).to_have_value("Typed offline.")
    page.unroute("**/draft")
    box.fill("Typed offline. And more.")
    expect(page.locator("#draft-status")).to_have_text("Draft saved")
    press(page, "Submit")
    expect(page.locator("#result")).to_contain_text("was received: Typed offline.")
    assert errors == []
