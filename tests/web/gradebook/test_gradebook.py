import pytest

from tests.fixtures.gradebook import add_student, fail_grading
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of
from tests.fixtures.people import joins

BOOK = "/courses/algebra/gradebook"
HISTORY = "/courses/algebra/exercises/double/history"


@pytest.fixture
def tabs(app, marked):
    found = Tab(app), Tab(app)
    for tab, actor in zip(found, (marked.assistant, marked.student), strict=True):
        tab.sign_in(marked.email_of(actor))
    return found


def test_a_student_sees_the_override_but_never_its_reason(marked, tabs):
    staff, student = tabs
    work = f"{BOOK}/{marked.student_id}/double"
    assert "8 2 days late" in text_of(staff.get(BOOK))
    before = text_of(student.get(HISTORY))
    assert "Your mark 8 of 10" in before
    assert "It scored 100% and was 2 days late, at 10% off for each day." in before

    for typed in "", "nan", "8.5.1", "1e1", "11", "9" * 400:
        refused = staff.fill(work, points=typed, reason="Kept")
        assert (refused.status_code, soup(refused).find(id="reason")["value"]) == (422, "Kept")
    for typed, read in ("7.5", "7.5"), ("10", "10"), (" 8,5 ", "8.5"):
        assert staff.fill(work, points=typed, reason="Medical <note>").status_code == 303
        assert f"{read} override" in text_of(staff.get(BOOK))
    history = student.get(HISTORY)
    assert "8.5 of 10 Staff set this mark." in text_of(history)
    assert "Medical" not in history.text + student.get(f"/submissions/{marked.sent[1]}").text
    for page in work, "/courses/algebra/audit":
        assert "from 10 of 10 to 8.5 of 10 Medical <note>" in text_of(staff.get(page))
        assert student.get(page).status_code == 403
    staff.fill(work, remove="1")
    assert text_of(student.get(HISTORY)) == before


def test_a_comment_reaches_the_student_as_text(marked, tabs):
    staff, student = tabs
    result = f"/submissions/{marked.sent[0]}"

    def comment(tab, text):
        form = hidden_fields(tab.get(f"{result}?full=1" if tab is staff else result))
        return tab.post(f"{result}/comment", data=form | {"comment": text})

    assert f"By {marked.student.name}" in text_of(staff.get(f"{result}?full=1"))
    assert comment(staff, "Try <b>n</b>\r\nagain").status_code == 303
    assert comment(student, "Mine").status_code == 403
    assert soup(comment(staff, "x" * 10_001)).textarea.text.strip() == "x" * 10_001
    assert soup(student.get(result)).find(class_="as-typed").text == "Try <b>n</b>\nagain"
    assert "Has a comment" in text_of(student.get(HISTORY))
    comment(staff, "")
    assert "Comment from" not in text_of(student.get(result))
    assert "Try <b>n</b>" in text_of(staff.get("/courses/algebra/audit"))


def test_a_grader_error_is_in_sight_with_its_cause_and_the_earlier_result(marked, tabs):
    staff, student = tabs
    fail_grading(marked, marked.sent[1], "No sandbox")
    errors = staff.get(soup(staff.get(BOOK)).find("a", string="See which, and why")["href"])
    (row,) = soup(errors).select("tbody tr")
    assert "No sandbox" in row.text
    earlier = soup(staff.get(row.a["href"])).find("span", string="Earlier").parent["href"]
    assert "no longer counts. See the current one. Passed 100%" in text_of(staff.get(earlier))
    assert student.get(earlier).status_code == 403


def test_odd_addresses_are_refused(marked, tabs):
    staff, _ = tabs
    huge = "9" * 30
    for path in f"/{huge}", "/1/%00", "?assignment=x", f"?cursor={huge}", "/submissions?cursor=%00":
        assert staff.get(BOOK + path).status_code == 404, path
    for path in "/submissions?since=soon", "/submissions?since=0001-01-01", "/download?format=pdf":
        assert staff.get(BOOK + path).status_code == 422, path
    assert staff.get(f"/courses/algebra/audit?cursor={'9' * 19}").status_code == 404
    assert staff.get(f"/submissions/{marked.sent[0]}?full=1&result={huge}").status_code == 404


def test_an_assistant_is_told_whose_ids_an_export_withholds(marked, tabs):
    add_student(marked, "Student One", external_id="s-1", email="one@example.edu")
    joins(marked, "one@example.edu")
    page = text_of(tabs[0].get(f"{BOOK}/export?format=csv"))
    assert "The file gives no email, ID or login for 1 student." in page
    assert "Is unconfirmed" in page
    assert "s-1" not in tabs[0].get(f"{BOOK}/download?format=csv").text


def test_the_export_keeps_the_gradebooks_filter(marked, tab_of):
    tab, query = tab_of(marked.assistant), f"search=nobody&assignment={marked.assignment_id}&removed=1"
    link = soup(tab.get(f"/courses/algebra/gradebook?{query}")).find("a", string="Export")["href"]
    form = soup(tab.get(link))
    assert form.select_one("#search")["value"] == "nobody" and form.select_one("[name=removed][checked]")
    assert form.select_one("#assignment [selected]").string == "Week 1"
    assert "0 students, with 2 columns" in text_of(tab.get(f"{link}&format=canvas"))


def test_an_lms_file_with_no_columns_is_refused_beside_its_form(classroom, tab_of):
    page = tab_of(classroom.assistant).get("/courses/algebra/gradebook/export?format=moodle")
    assert page.status_code == 422 and "would have no marks" in text_of(page)
    assert soup(page).select_one("[name=unassigned]")
