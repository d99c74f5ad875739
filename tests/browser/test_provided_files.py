"""A statement's pictures and the starter's download, inside an LMS's frame."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.fixtures.browser import press
from tests.fixtures.classroom import DOUBLE

SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40">
<text y="20">Still</text><script>document.querySelector("text").textContent = "Ran"</script></svg>"""


def test_a_picture_is_shown_but_runs_no_script(lms, site, classroom, page):
    statement = b"![A net](net.svg) [Enlarge](net.svg)"
    classroom.add_exercise("double", DOUBLE | {"statement.md": statement, "provided/net.svg": SVG})
    lms.tool = site
    lms.tie(classroom)
    page.goto(lms.page(lms.link("teacher-1", picking=True)))
    frame = page.frame_locator("iframe")
    frame.get_by_role("checkbox").first.check()
    press(frame, "Add to the LMS")
    expect(frame.get_by_role("heading", name="Linked")).to_be_visible()

    page.goto(lms.page(lms.link(custom=lms.picked[0]["custom"])))
    expect(frame.get_by_alt_text("A net")).to_have_js_property("naturalWidth", 120)
    with page.expect_download() as started:
        frame.get_by_role("link", name="Download double.zip").click()
    with ZipFile(started.value.path()) as archive:
        assert archive.read("double/net.svg") == SVG
    frame.get_by_role("link", name="Enlarge").click()
    expect(frame.locator("text")).to_have_text("Still")
