"""The marking page without JavaScript."""

from grader.services.marking.decisions import LineComment
from grader.services.marking.markings import get_marking
from tests.fixtures.hand_ins import TWO_FILES, notebook
from tests.fixtures.pages import hidden_fields, soup, text_of

OVERVIEW = "/courses/algebra/marking/double"


def address(submission_id):
    return f"{OVERVIEW}/answers/{submission_id}?part=why"


def test_a_repeat_marks_once_and_a_stale_page_overwrites_nothing(classroom, hand_marked, tab_of):
    url = address(sent := hand_marked.submit(3))
    one, two = tab_of(classroom.instructor), tab_of(classroom.assistant)
    first, second = hidden_fields(one.get(url)), hidden_fields(two.get(url))
    assert "Nothing is ticked" in text_of(one.post(url, data=first))
    for _ in range(2):
        assert one.post(url, data=first | {"item": "names the cause"}).location == OVERVIEW

    mine = {"item": "gives an example", "line_line": "1", "line_text": "<b>Why?</b>"}
    refused = two.post(url, data=second | mine)
    assert refused.status_code == 409
    assert get_marking(hand_marked.staff, sent, "why").points == 4
    assert soup(refused).select_one("[name=item][checked]")["value"] == "gives an example"
    assert soup(refused).select_one("[name=line_text]").string.strip() == "<b>Why?</b>"
    two.post(url, data=hidden_fields(refused) | mine)
    assert get_marking(hand_marked.staff, sent, "why").points == 2


def test_work_that_returns_shows_the_earlier_marking_and_what_changed_but_no_name(
    classroom, hand_marked, tab_of
):
    student, tab = classroom.enrol(name="Student Zeta", external_id="z-9917"), tab_of(classroom.assistant)
    hand_marked.finish(hand_marked.submit(2, student=student))
    url = address(hand_marked.submit(4, b"\nprint('Zeta', 'z-9917')", student))
    assert "By Student Zeta" in text_of(tab.get(url))
    tab.post(f"{OVERVIEW}/names", data=hidden_fields(tab.get(OVERVIEW)) | {"hide": "1"})

    page = tab.get(url)
    assert "names the cause (+4) Well argued. What changed" in text_of(page)
    assert "+print('[hidden]', '[hidden]')" in soup(page).select_one("#earlier").get_text()
    for html in page.text, tab.get(f"{OVERVIEW}/answers?part=why").text:
        assert not any(word in html for word in ("Zeta", "z-9917", "/gradebook/"))
    assert not soup(page).select("[name=item][checked]")
    assert (
        soup(tab.get(f"{url}&start=earlier")).select_one("[name=item][checked]")["value"] == "names the cause"
    )


def test_a_draft_keeps_comments_on_several_files_and_a_remark(classroom, grade_queued, hand_marked, tab_of):
    rubric = b'\n[[rubric]]\nname = "untidy"\npoints = -1\n'
    classroom.add_exercise("files", TWO_FILES | {"exercise.toml": TWO_FILES["exercise.toml"] + rubric})
    files = [("layers.py", b"def twice(n): return 2 * n"), ("net.ipynb", notebook("def net(n): return n"))]
    sent = classroom.submit(classroom.student, files, "files").id
    grade_queued()
    tab, url = tab_of(classroom.assistant), f"/courses/algebra/marking/files/answers/{sent}"
    place = {"line_file": "2", "line_cell": "1", "line_line": "1", "line_text": "Scale it."}
    assert tab.fill(url, action="draft", **place | {"line_file": "3"}).status_code == 422
    tab.fill(url, action="draft", remark="See the hint.", keep="1", **place)

    saved = get_marking(hand_marked.staff, sent, "")
    assert (saved.points, saved.decision.comment) == (None, "See the hint.")
    assert saved.decision.line_comments == (LineComment("Scale it.", "net.ipynb", 1, 1),)
    page = soup(tab.get(url))
    assert [box["value"] for box in page.select("[name=remark]")] == ["See the hint.", "Scale it."]
    assert page.select_one("[name=line_file] [selected]").string == "net.ipynb"
