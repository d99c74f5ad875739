"""What the course page says of a person's standing, and that the other pages agree."""

from datetime import timedelta

import pytest

from grader.services.access.course_access import get_course
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.assignments.assignments import create_assignment
from grader.services.assignments.extensions import ExtensionGrant, set_extension
from grader.services.gradebook.comments import set_comment
from grader.services.insight.insight import get_insight, get_overview
from grader.store.models.base import now
from tests.fixtures.classroom import scoring
from tests.fixtures.context import on_both_databases
from tests.fixtures.pages import soup, text_of

COURSE = "/courses/algebra"
LESSON = f"{COURSE}/exercises/double"
DAY = timedelta(days=1)


@pytest.fixture
def staff(classroom):
    return get_course(classroom.context, classroom.instructor, classroom.slug)


def assign(staff, **settings):
    return create_assignment(staff, AssignmentSettings("Week 1", is_draft=False, **settings), {"double": 10})


@pytest.mark.parametrize(
    ("counts", "quarters", "solved"), [("last", (4, 0), 0), ("last", (4, 0, 4), 1), ("best", (4, 0), 1)]
)
def test_solved_follows_the_submission_that_counts(
    classroom, staff, tab_of, grade_queued, counts, quarters, solved
):
    assign(staff, counts=counts)
    for number in quarters:
        classroom.submit(classroom.student, scoring(number))
    grade_queued()
    text = text_of(tab_of(classroom.student).get(COURSE))
    assert f"{solved} of 1 solved" in text and f"{10 * solved} of 10 points" in text
    assert ("Solved" in text, "not the one that counts" in text) == (solved, not solved)
    (row,), insight = get_overview(staff).exercises, get_insight(staff, "double")
    assert (row.solved, row.unsolved) == (len(insight.solved_at), len(insight.groups)) == (solved, 1 - solved)


@on_both_databases
@pytest.mark.parametrize(("quarters", "solved"), [(4, 1), (2, 0)])
def test_a_late_penalty_does_not_undo_solving(classroom, staff, tab_of, grade_queued, quarters, solved):
    assign(staff, due_at=now() - DAY, late_penalty=0.1)
    classroom.submit(classroom.student, scoring(quarters))
    grade_queued()
    assert f"{solved} of 1 solved" in text_of(tab_of(classroom.student).get(COURSE))
    assert get_overview(staff).exercises[0].solved == len(get_insight(staff, "double").solved_at) == solved


def test_a_pass_that_earns_no_mark_is_not_shown_as_a_failure(classroom, staff, tab_of, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    grade_queued()
    assign(staff, counts_practice=False)
    text = text_of(tab_of(classroom.instructor).get(f"{COURSE}/insight/double"))
    assert "Not solved yet1" in text and "Passed, but not in the submission that counts" in text


def test_staff_are_not_told_that_their_work_came_after_the_close(classroom, staff, tab_of, grade_queued):
    assign(staff)
    classroom.submit(classroom.instructor, scoring(4))
    grade_queued()
    text = text_of(tab_of(classroom.instructor).get(COURSE))
    assert "Solved" in text and "after the close" not in text


def test_only_its_student_sees_a_sign_of_a_comment_or_an_extension(classroom, staff, tab_of, grade_queued):
    assignment, other = assign(staff, due_at=now() + DAY), classroom.enrol()
    sent = classroom.submit(classroom.student, scoring(1))
    classroom.submit(other, scoring(1))
    grade_queued()
    set_comment(staff, sent.id, "Nearly.")
    grant = ExtensionGrant(due_at=now() + 2 * DAY)
    set_extension(staff, assignment.id, classroom.enrolment_id(classroom.student), grant)
    for actor, is_told in (classroom.student, True), (other, False):
        tab = tab_of(actor)
        for text in text_of(tab.get(COURSE)), text_of(tab.get(LESSON)):
            assert ("You have an extension" in text, "comment" in text.lower()) == (is_told, is_told)


def test_an_assistant_has_a_tab_for_their_tokens(classroom, tab_of):
    tab = tab_of(classroom.assistant)
    link = soup(tab.get(COURSE)).find("a", string="API tokens")
    assert soup(tab.get(link["href"])).select_one(".tabs [aria-current]").string == "API tokens"
