"""Notebooks and several files on the lesson page."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, press, settle, sign_in
from tests.fixtures.context import on_postgresql
from tests.fixtures.exercises import write_files
from tests.fixtures.hand_ins import TWO_FILES, notebook, picture, publish

pytestmark = pytest.mark.usefixtures("warm_builds", "student")
WIDE = " + ".join("n" * 40)
WRONG = notebook(
    f"# md:# My network\n$${WIDE}$$", "1 + 1", "def net(n):\n    return n / 0", outputs=[picture(5 * 2**20)]
)
DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "layers.py"));
  const options = { dataTransfer, bubbles: true, cancelable: true, composed: true };
  document.querySelector(".code-editor").dispatchEvent(new DragEvent("drop", options));
}"""


def open_lesson(page, address):
    page.goto(address)
    sign_in(page)
    page.wait_for_selector(".enhanced")


def editor(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def upload(page, data):
    file = {"name": "net (2).ipynb", "mimeType": "application/json", "buffer": data}
    page.get_by_label("Upload files").set_input_files(file)


def get_marks_by_part(page, address):
    complaints, posts = [], []  # A breach of the CSP shows in the console.
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    open_lesson(page, address)
    editor(page, "layers.py").press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.keyboard.insert_text("def twice(n): return n + n")
    upload(page, WRONG)
    expect_heading(page, "My network")
    expect(page.locator(".notebook img")).to_have_js_property("naturalWidth", 1)

    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    press(page, "Submit")
    parts = page.get_by_role("list", name="Parts").get_by_role("listitem")
    expect(parts).to_contain_text(["1 of 1", "0 of 1"])
    expect(editor(page, "Cell 3").locator(".faulty")).to_have_text("return n / 0")
    page.get_by_role("tab", name="layers.py").click()
    page.get_by_role("link", name="net.ipynb, cell 3, line 2").click()
    page.keyboard.press("Shift+Home")
    page.keyboard.press("Delete")
    page.keyboard.type("return 5 * n")
    press(page, "Submit")
    expect(parts).to_contain_text(["1 of 1", "1 of 1"])
    assert max(int(post.all_headers()["content-length"]) for post in posts) < 10_000

    page.reload()
    page.get_by_role("link", name="Last submission").click()
    expect(page.locator(".notebook img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("#main")).to_contain_text("return 5 * n")
    assert complaints == []


def test_a_notebook_gets_marks_by_part(context, admin, page, site, grading):
    get_marks_by_part(page, site + publish(context, admin, TWO_FILES))
    check(page)
    page.get_by_role("link", name="Back to the exercise").click()
    page.get_by_role("tab", name="net.ipynb").click()
    check(page)


@on_postgresql
def test_the_same_in_the_scaled_mode(context, admin, page, redis_url, start_serve, start_worker):
    settings = {"database_url": context.settings.database_url, "redis_url": redis_url}
    start_worker(**settings)
    get_marks_by_part(page, start_serve(**settings).url + publish(context, admin, TWO_FILES))


def test_an_unsaved_cell_outlasts_a_reload_into_other_files(context, admin, page, site, relay_to, tmp_path):
    relay, path = relay_to(site), publish(context, admin, TWO_FILES)
    page.on("dialog", lambda dialog: dialog.accept())
    open_lesson(page, relay.url + path)
    page.evaluate(DROP, "dropped = 1")
    expect(editor(page, "layers.py")).to_have_text("dropped = 1")
    upload(page, WRONG[:200])
    expect(page.get_by_role("alert")).to_contain_text("is damaged")
    page.get_by_role("tab", name="layers.py").press("ArrowRight")
    relay.cut()
    editor(page, "Cell 2").fill("unsaved = 1")
    expect(page.locator("#draft-status")).to_contain_text("Not saved yet")
    with suppress(Error):
        page.reload()

    other = page.context.new_page()
    other.goto(site + path)
    settle(other)
    files = {"net.py": b"import mine", "mine.py": b"", ".venv/net.py": b"1", "data.csv": b"1"}
    other.get_by_label("Upload a folder").set_input_files(write_files(tmp_path / "work", files))
    expect(other.get_by_role("tab")).to_have_text(["layers.py", "net.py"])

    relay.mend()
    page.goto(relay.url + path)
    expect(page.locator("#conflict")).to_be_visible()
    press(page, "Keep this code")
    expect(page.locator("#conflict")).to_be_hidden()
    page.reload()
    page.get_by_role("tab", name="net.ipynb").click()
    expect(editor(page, "Cell 2")).to_have_text("unsaved = 1")
    expect(page.locator(".notebook math")).to_be_visible()
