"""What keeps staff from a dead end, a lost form or a premature export."""

import pytest
from sqlalchemy import delete, update

from grader.services.access.course_access import get_course
from grader.services.authoring import regrades
from grader.services.gradebook import comments
from grader.services.marks import marks
from grader.store.models import SignIn
from grader.store.models.assignments import Assignment
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import on_both_databases
from tests.fixtures.gradebook import DAY, DUE, fail_grading
from tests.fixtures.pages import hidden_fields, soup, text_of
from tests.fixtures.people import joins, on_roster
from tests.fixtures.regrades import as_instructor, publish_fix

COURSE = "/courses/algebra"
LESSON = f"{COURSE}/exercises/double"


def caveats(tab):
    items = soup(tab.get(f"{COURSE}/gradebook/export")).select("#caveats li")
    return [" ".join(item.get_text().split()) for item in items]


@on_both_databases
def test_the_export_says_why_marks_may_not_be_final(classroom, tab_of, grade_queued):
    instructor, assistant = tab_of(classroom.instructor), tab_of(classroom.assistant)
    classroom.submit(classroom.student, scoring(4))
    assert caveats(instructor) == ["Still to be graded: 1 submission."]
    grade_queued()
    assert caveats(instructor) == []

    publish_fix(classroom)
    preview = regrades.start(*as_instructor(classroom))
    assert caveats(assistant) == ["Sample has marks from before it was last changed."]
    grade_queued()
    regrades.apply(*as_instructor(classroom), preview)
    assert caveats(instructor) == []

    on_roster(classroom, "Student One", email="student-1@example.edu")
    joins(classroom, "student-1@example.edu")
    assert caveats(assistant) == []
    assert caveats(instructor)[0].startswith("1 student may be listed twice")

    classroom.add_exercise("other", DOUBLE)
    sent = classroom.submit(classroom.student, scoring(4), "other")
    grade_queued()
    fail_grading(classroom, sent.id, "No memory")
    assert caveats(assistant) == ["The grader failed on 1 submission."]


@pytest.mark.parametrize("lost", ["cookie", "sign-in"])
def test_a_form_sent_after_the_sign_in_ended_comes_back(classroom, context, tab_of, lost):
    tab, address = tab_of(classroom.instructor), f"{COURSE}/settings"
    form = hidden_fields(tab.get(address)) | {"title": "Algebra", "page": "An hour of writing"}
    if lost == "cookie":
        tab.client.delete_cookie("grader")
    else:
        with context.writing() as session:
            session.execute(delete(SignIn))
        assert tab.post(f"{COURSE}/people/invitations/join-link/renew", data=form).location == "/sign-in"
    assert "Reload this page" in text_of(tab.post(address, data=form))
    tab.sign_in(classroom.email_of(classroom.instructor))
    assert soup(tab.post(address, data=form)).textarea.string.strip() == "An hour of writing"
    assert "An hour of writing" not in tab.get(address).text


def test_the_lesson_page_leads_to_a_comment_on_an_earlier_submission(classroom, tab_of, grade_queued):
    first, _ = (classroom.submit(classroom.student, scoring(quarters)) for quarters in (1, 4))
    grade_queued()
    comments.set_comment(
        get_course(classroom.context, classroom.assistant, "algebra"), first.id, "Mind the sign"
    )
    tab = tab_of(classroom.student)
    [link] = soup(tab.get(LESSON)).select(".bench > .notice a")
    assert "Mind the sign" in text_of(tab.get(link["href"]))


def test_an_exercises_pages_link_to_those_that_one_may_open(classroom, tab_of):
    editing = "authoring/*", "authoring/*/versions"
    for actor, pages in [
        (classroom.instructor, {"exercises/*", "insight/*", "similarity/*", "regrades/*", *editing}),
        (classroom.assistant, {"exercises/*", "insight/*", "similarity/*"}),
        (classroom.student, {"exercises/*"}),
    ]:
        tab, addresses = tab_of(actor), {f"{COURSE}/{page.replace('*', 'double')}" for page in pages}
        for address in addresses:
            links = soup(tab.get(address)).select("nav[aria-label='This exercise'] a")
            assert {link["href"] for link in links} == addresses - {address}


def test_a_student_is_told_why_solved_work_has_no_mark(marked, context, tab_of):
    with context.writing() as session:
        session.execute(update(Assignment).values(due_at=DUE - DAY, closes_at=DUE - DAY))
        marks.refresh(session, marked.exercise_id)
    tab = tab_of(marked.student)
    for page in COURSE, LESSON, f"{LESSON}/history":
        assert text_of(tab.get(page)).count("came after the close") == 1


@pytest.mark.parametrize(("typed", "zone"), [("Paris", "Europe/Paris"), (" new york", "America/New_York")])
def test_a_city_names_its_time_zone(classroom, tab_of, typed, zone):
    tab = tab_of(classroom.instructor)
    tab.fill("/courses/new", title="Spring", time_zone=typed)
    assert soup(tab.get("/courses/spring/settings")).find(id="time_zone")["value"] == zone
