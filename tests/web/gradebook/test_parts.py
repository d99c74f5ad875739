"""Subtotals, from the submission that counts to every page, file and operation that shows them."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from grader.services.access.course_access import get_course
from grader.services.gradebook import overrides
from grader.store.models import Exercise
from grader.store.models.assignments import Assignment
from tests.fixtures.classroom import scoring
from tests.fixtures.context import on_both_databases
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.pages import Tab, soup, text_of

BOOK = "/courses/algebra/gradebook"


def homework(second="b"):
    return exercise_files(
        '[parts.a]\ntitle = "First <b>"',
        case("1", "solve(1)", part="a", visible=True),
        case("2", "solve(2)", part=second),
        case("3", "solve(3)", part=second, points=2),
        case("4", "solve(4)"),
        solution="def solve(n): return 2 * n",
    )


@pytest.fixture
def staff(app, classroom, grade_queued):
    """It is worth 10 points. Ann's best has 2 of 5, a day late at 50% off. Bo has all, and an override."""
    exercise_id = classroom.add_exercise("homework", homework())
    with classroom.context.writing() as session:
        due = datetime.now(UTC) - timedelta(hours=1)
        session.add(week := Assignment(course_id=classroom.id, title="Week", due_at=due, late_penalty=0.5))
        session.flush()
        session.execute(
            update(Exercise)
            .filter_by(id=exercise_id)
            .values(assignment_id=week.id, points=10, is_practice=False)
        )
    ann, bo = (classroom.enrol(name=name, external_id=name) for name in ("Ann", "Bo"))
    for actor, right in (ann, 2), (ann, 1), (bo, 4), (classroom.assistant, 0):
        classroom.submit(actor, scoring(right), "homework")
    grade_queued()
    course = get_course(classroom.context, classroom.instructor, "algebra")
    overrides.set_override(course, classroom.enrolment_id(bo), "homework", points=7, reason="Agreed")
    classroom.ann = classroom.enrolment_id(ann)
    tab = Tab(app)
    tab.sign_in(classroom.email_of(classroom.instructor))
    return tab


@on_both_databases
def test_subtotals_come_before_penalties_and_overrides(classroom, staff, api):
    assert "First" not in text_of(staff.get(BOOK))
    page = staff.get(soup(staff.get(BOOK)).select_one("a.by-part")["href"])
    shown = [cell.get_text(strip=True) for cell in soup(page).select("td.part")]
    assert shown == ["2", "2", "0", "2", "6", "2", *["\u2013No mark"] * 3]
    subtotals = "First <b>2 of 2 b2 of 6 Other cases0 of 2"
    assert f"2 of 10 {subtotals}" in text_of(staff.get(f"{BOOK}/{classroom.ann}"))
    assert f"before the late penalty {subtotals}" in text_of(staff.get(f"{BOOK}/{classroom.ann}/homework"))

    rows = list(csv.reader(staff.get(f"{BOOK}/download?by=part").text.splitlines()))
    assert [row[5:9] for row in rows[1:]] == [["2", "2", "2", "0"], ["7", "2", "6", "2"], [""] * 4]
    assert rows[0][6].startswith("Sample: First <b>")
    assert staff.get(f"{BOOK}/export?by=part&format=canvas").status_code == 422

    listed = api.get("/api/v1/courses/algebra/grades").json["items"][0]["assignments"][0]["marks"][0]
    assert listed["parts"][1] == {"name": "b", "title": "b", "points": 2, "max_points": 6}
    assert (
        api.get("/api/v1/courses/algebra/exercises/homework/grades/student:Ann").json["parts"]
        == listed["parts"]
    )
    insight = api.get("/api/v1/courses/algebra/exercises/homework/insight").json["parts"]
    assert [(part["students"], part["solved"]) for part in insight] == [(2, 2), (2, 1), (2, 1)]
    assert insight[1]["mean_score"] == pytest.approx(2 / 3)


def test_a_part_that_is_newer_than_the_result_has_no_subtotal(classroom, staff):
    classroom.add_exercise("homework", homework(second="renamed"))
    work = text_of(staff.get(f"{BOOK}/{classroom.ann}/homework"))
    assert "renamed\u2013No mark of 6" in work
    assert "graded before the exercise\u2019s parts were changed" in work
    link = soup(staff.get("/courses/algebra/insight")).select_one("a[href$='homework']")["href"]
    assert "First <b> 100% 2 of 2 renamed \u2013 \u2013" in text_of(staff.get(link))
