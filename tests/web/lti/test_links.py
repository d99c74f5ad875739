"""Picking content, grade columns, copied links, and codes between courses."""

from datetime import UTC, datetime

import pytest
from joserfc import jws
from sqlalchemy import select, update

from grader.services.access.course_access import get_course
from grader.services.core.errors import Forbidden, Invalid
from grader.services.courses import course_admin, course_removal
from grader.services.lti import linked_courses
from grader.store.models import Course, Exercise
from grader.store.models.assignments import Assignment
from grader.store.models.lti import LineItem
from grader.store.models.marks import Mark
from grader.store.models.outbox import Delivery
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import on_both_databases
from tests.fixtures.pages import Tab, hidden_fields, soup, text_of


def assign(classroom, **deadlines):
    with classroom.context.writing() as session:
        session.add(assignment := Assignment(course_id=classroom.id, title="Week 1", **deadlines))
        session.flush()
        session.execute(
            update(Exercise).filter_by(course_id=classroom.id).values(assignment_id=assignment.id)
        )
    return assignment.id


def every(context, column):
    with context.reading() as session:
        return session.scalars(select(column)).all()


def pick_first(lms, tab):
    page = lms.launch(tab, "teacher-1", picking=True)
    first = soup(page).select_one("[name=activity]")["value"]
    return tab.post(page.request.path, data=hidden_fields(page) | {"activity": first})


def test_picking_an_assignment(lms, tab, classroom):
    lms.tie(classroom)
    classroom.add_exercise("again", DOUBLE)
    assign(classroom, due_at=datetime(2100, 1, 1, tzinfo=UTC))
    reply = pick_first(lms, tab)
    assert soup(reply).select_one("#reply")["action"] == f"{lms.site}/picked"
    (item,) = lms.read_picked(hidden_fields(reply))
    assert (item["title"], item["lineItem"]["scoreMaximum"]) == ("Week 1", 20)
    assert item["submission"] == {"endDateTime": "2100-01-01T00:00:00+00:00"}
    claims = jws.extract_compact(hidden_fields(reply)["JWT"].encode()).payload.decode()
    for claim in (
        '"iss":"client-1"',
        f'"aud":"{lms.issuer}"',
        '/data":"opaque"',
        '/deployment_id":"deployment-1"',
    ):
        assert claim in claims
    cancelled = tab.fill(reply.request.path, cancel="1")
    assert lms.read_picked(hidden_fields(cancelled)) == []
    assert tab.fill(reply.request.path, activity="exercise:sigmoid-relu").status_code == 422

    landed = lms.launch(tab, custom=item["custom"])
    assert len(soup(landed).select("a.entry")) == 2
    assert tab.get(reply.request.path).status_code == lms.launch(tab, picking=True).status_code == 403


def test_the_picker_is_one_click_away_until_it_is_answered(lms, tab):
    def way_back(address):
        return [each["href"] for each in soup(tab.get(address)).find_all("a", string="pick what to link")]

    picker = lms.launch(tab, "teacher-1", picking=True)
    authoring = soup(picker).find("a", string="Add exercises")["href"]
    assert (way_back(authoring), way_back(picker.request.path)) == ([picker.request.path], [])
    tab.post(picker.request.path, data=hidden_fields(picker) | {"cancel": "1"})
    assert way_back(authoring) == []
    lms.launch(tab, "teacher-1", picking=True)
    lms.launch(tab, "teacher-1")
    assert way_back(authoring) == []


@pytest.mark.parametrize("use", ["copy", "link"])
def test_a_code_leads_back_to_the_picker(lms, tab, classroom, use):
    code = linked_courses.new_code(get_course(lms.context, classroom.instructor, "algebra"), use)
    picker = lms.launch(tab, "teacher-1", picking=True)
    address = soup(picker).select_one("form[action$='/code']")["action"]
    back = tab.post(address, data=hidden_fields(picker) | {"code": code}, follow_redirects=True)
    assert soup(back).select_one("[name=activity]")["value"] == "exercise:double"


@on_both_databases
def test_a_first_column_gets_the_marks_so_far_with_their_penalty(lms, tab, classroom, grade_queued):
    lms.tie(classroom)
    key = f"assignment:{assign(classroom, due_at=datetime(2020, 1, 1, tzinfo=UTC), late_penalty=0.5)}"
    classroom.submit(classroom.enrol(external_id="student-1"), scoring(4))
    grade_queued()
    assert every(lms.context, Mark.score) == [0]
    lms.launch(tab, custom={"activity": key}, column="1")
    assert (every(lms.context, Mark.score), every(lms.context, Delivery.event)) == ([0], ["score"])
    for column in "1", "2":
        lms.launch(tab, custom={"activity": key}, column=column)
    assert every(lms.context, Assignment.lms_owns_lateness) == [False]
    lms.launch(tab, custom={"activity": "exercise:double"}, column="2")  # The link was edited.
    assert set(every(lms.context, LineItem.exercise_id)) == {None, classroom.exercise_id}


@pytest.mark.parametrize(
    ("deadlines", "words"),
    [
        ({"is_draft": True}, "has not opened this to students yet"),
        ({"opens_at": datetime(2100, 3, 4, tzinfo=UTC)}, "4 Mar 2100"),
    ],
)
def test_what_is_not_open_explains_itself(lms, tab, classroom, deadlines, words):
    lms.tie(classroom)
    for key in f"assignment:{assign(classroom, **deadlines)}", "exercise:double":
        assert words in text_of(lms.launch(tab, custom={"activity": key}))
        assert lms.launch(tab, "teacher-1", custom={"activity": key}).status_code == 200


def test_a_copied_link_never_reaches_the_old_course(lms, tab, classroom):
    lms.tie(classroom)
    old = assign(classroom)
    (item,) = lms.read_picked(hidden_fields(pick_first(lms, tab)))
    copied = {"course": "course-2", "custom": item["custom"], "column": "new"}
    assert "link copied from another course" in text_of(lms.launch(tab, "teacher-1", **copied))
    assert every(lms.context, LineItem.id) == []

    made = tab.post(
        "/courses/algebra/lms/codes", data=hidden_fields(tab.get("/courses/algebra/lms")) | {"use": "copy"}
    )
    empty = lms.launch(tab, "teacher-1", course="course-2")
    pasted = hidden_fields(empty) | {"code": f" {soup(made).select_one('#new-code').string.upper()} "}
    assert "are copied" in text_of(tab.post(f"{empty.request.path}/code", data=pasted, follow_redirects=True))
    pasted |= hidden_fields(tab.get(empty.request.path))  # in a new form, as a repeat gets its first answer
    assert "is wrong, used" in text_of(tab.post(f"{empty.request.path}/code", data=pasted))
    assert lms.launch(tab, "teacher-1", **copied).request.path.startswith("/courses/course-2-")
    assert every(lms.context, LineItem.assignment_id) == [old + 1]


@on_both_databases
def test_linking_a_course_needs_both_sides(lms, app, classroom, new_classroom):
    teacher, student, context = Tab(app), Tab(app), lms.context
    with pytest.raises(Forbidden):
        linked_courses.new_code(get_course(context, classroom.assistant, "algebra"), "link")
    code = {"code": linked_courses.new_code(get_course(context, classroom.instructor, "algebra"), "link")}
    empty, seen = lms.launch(teacher, "teacher-1"), lms.launch(student)
    address = f"{empty.request.path}/code"
    assert student.post(address, data=hidden_fields(seen) | code).status_code == 403
    linked = teacher.post(address, data=hidden_fields(empty) | code, follow_redirects=True)
    assert (linked.status_code, linked.request.path) == (200, "/courses/algebra/lms")
    assert lms.launch(student).request.path == "/courses/algebra"
    assert sorted(every(context, Course.slug)) == ["algebra", "starter"]

    teacher.post(soup(linked).select_one("details form")["action"], data=hidden_fields(linked))
    assert student.get("/courses/algebra").status_code == 303
    assert linked_courses.get_links(get_course(context, classroom.instructor, "algebra")).links == []


@pytest.mark.parametrize("is_chosen", [True, False])
def test_lateness_is_the_lmss_only_by_choice_which_is_shown_and_copied(lms, tab, classroom, is_chosen):
    key = f"assignment:{assign(classroom, late_penalty=0.5, lms_owns_lateness=is_chosen)}"
    lms.tie(classroom)
    lms.launch(tab, "teacher-1", custom={"activity": key}, column="1")
    named = soup(tab.get("/courses/algebra/lms")).select("#lateness a")
    assert [(each.string, tab.get(each["href"]).status_code) for each in named] == [
        ("Week 1", 200)
    ] * is_chosen
    course_admin.copy_course(get_course(lms.context, classroom.instructor, "algebra"), title="Next term")
    assert every(lms.context, Assignment.lms_owns_lateness) == [is_chosen] * 2


def test_a_code_dies_with_its_course(context, classroom, new_classroom, monkeypatch):
    monkeypatch.setattr(course_removal, "STEPS_IN_THE_REQUEST", 0)
    code = linked_courses.new_code(get_course(context, classroom.instructor, "algebra"), "copy")
    course_admin.delete_course(get_course(context, classroom.instructor, "algebra"), confirmation="algebra")
    other = new_classroom("other")
    with pytest.raises(Invalid, match="This code is wrong"):
        linked_courses.use_code(get_course(context, other.instructor, "other"), code)
