import re
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from sqlalchemy import update

from grader.services.core.paging import PAGE_SIZE
from grader.services.submissions import submitting
from grader.store.models import Course, Submission
from tests.fixtures.context import on_postgresql
from tests.fixtures.pages import EXERCISE, Tab, soup, text_of
from tests.fixtures.visitor import SOLUTION

# Only a hidden case has 121 inputs. Its output and its exception spell a word that the code does not.
TELLS = f"""{SOLUTION}
def solve(xs, right=solve):
    if len(xs) == 121:
        print("terces"[::-1])
        raise OSError("terces"[::-1])
    return right(xs)
"""


def test_the_result_page_refreshes_until_there_is_a_verdict(student_tab, grade_queued, monkeypatch):
    monkeypatch.setattr("grader.web.shared.fragments.WAIT_SECONDS", 0.01)
    url = student_tab.fill(EXERCISE, source=SOLUTION).location
    waiting = student_tab.get(url)
    assert "Waiting to be graded" in text_of(waiting)
    assert "You are next in line." in text_of(waiting)
    assert waiting.headers["Refresh"] == "1"
    grade_queued()
    graded = student_tab.get(url)
    assert "Passed 100%" in text_of(graded)
    assert "Refresh" not in graded.headers


def test_only_staff_who_ask_see_a_hidden_case(app, student_tab, admin_tab, new_student, grade_queued):
    url = student_tab.fill(EXERCISE, source=TELLS).location
    grade_queued()
    assert "fine sweep" in text_of(student_tab.get(url))
    assert "secret" not in student_tab.get(url).text + admin_tab.get(url).text
    assert not soup(student_tab.get(url)).select(".faulty")
    assert student_tab.get(f"{url}?full=1").status_code == 403
    full = soup(admin_tab.get(url)).find("a", string="Full report")["href"]
    assert "secret" in admin_tab.get(full).text

    new_student(2)
    classmate = Tab(app)
    classmate.sign_in("student-2@example.edu")
    assert classmate.get(url).status_code == 404
    assert "no submissions" in text_of(classmate.get(f"{EXERCISE}/history"))


def test_code_that_cannot_run_has_its_line_marked_and_no_score(student_tab, grade_queued):
    url = student_tab.fill(EXERCISE, source="\n\ndef solve(xs)\n    pass").location
    grade_queued()
    page = soup(student_tab.get(url))
    assert [line.text.strip() for line in page.select("#line-3.faulty")] == ["def solve(xs)"]
    assert not page.select(".score")


def test_the_course_shows_progress(student_tab, join_token, grade_queued):
    for source, shown in (TELLS, "Best: 90%"), (SOLUTION, "Solved"), (TELLS, "Solved"):
        student_tab.fill(EXERCISE, source=source)
        grade_queued()
        assert (
            soup(student_tab.get("/courses/starter")).select_one(f"[href='{EXERCISE}'] .badge").text == shown
        )
    assert join_token not in student_tab.get("/courses/starter").text


def test_history_is_paged_and_in_the_courses_zone(context, student, student_tab):
    for _ in range(PAGE_SIZE + 1):
        submitting.submit(context, student, "starter", "sigmoid-relu", b"")
    with context.writing() as session:
        session.execute(update(Course).values(time_zone="Asia/Tokyo"))
        session.execute(update(Submission).values(received_at=datetime(2030, 1, 1, 20, tzinfo=UTC)))
    older = soup(student_tab.get(f"{EXERCISE}/history")).find("a", string="Older")["href"]
    page = soup(student_tab.get(older))
    assert [entry.text for entry in page.select(".entry .grow")] == ["2 Jan 2030, 05:00:00 JST"]
    assert not page.find("a", string="Older")


@on_postgresql
def test_odd_addresses_get_a_friendly_page(app, student_tab):
    pages = [r for r in app.url_map.iter_rules() if "GET" in r.methods and r.endpoint.startswith("pages.")]
    urls = [
        re.sub("<.*?>", quote(odd), rule.rule)
        for rule in pages
        if rule.arguments
        for odd in ("\0", "9" * 5000, "<b>")
    ]
    for url in [*urls, "/nowhere", "/static/nothing.css"]:
        response = student_tab.get(url)
        # An LMS's administrator is told why a registration link was refused.
        wanted = (400, "Grader could not be opened") if url.startswith("/lti/") else (404, "Not found")
        assert (response.status_code, soup(response).h1.text) == wanted, url


@pytest.mark.parametrize("cursor", ["0", "%00", "9" * 300])
def test_an_odd_cursor_finds_no_page(student_tab, cursor):
    assert student_tab.get(f"{EXERCISE}/history?cursor={cursor}").status_code == 404


def test_the_page_says_that_a_hidden_case_ran_out_of_memory(student_tab, grade_queued):
    source = TELLS.replace('raise OSError("terces"[::-1])', "b'x' * 2**30")
    url = student_tab.fill(EXERCISE, source=source).location
    grade_queued()
    text = text_of(student_tab.get(url))
    assert "Your code ran out of memory on this case." in text
    assert "each call may use 256 MiB" in text
    assert "secret" not in text
