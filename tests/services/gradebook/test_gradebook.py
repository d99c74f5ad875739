from datetime import datetime

import pytest
from sqlalchemy import update

from grader.services.access.course_access import get_course
from grader.services.core import paging
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.courses import audit_log
from grader.services.exercises import lessons
from grader.services.exercises.exercises import get_exercise
from grader.services.gradebook import comments, gradebook, overrides
from grader.services.gradebook.exports import export
from grader.services.gradebook.sheet import MarkCell
from grader.services.gradebook.student_work import get_work, own_mark
from grader.services.gradebook.submission_records import get_record, get_report, list_submissions
from grader.services.marks.points import points_text
from grader.store.models import Course, Enrolment, Submission
from tests.fixtures.context import at_once, on_both_databases, on_postgresql
from tests.fixtures.gradebook import DAY, DUE, add_student, fail_grading


def staff(classroom):
    return get_course(classroom.context, classroom.assistant, classroom.slug)


def names(classroom, **options):
    return [row.student.name for row in gradebook.get_gradebook(staff(classroom), **options).rows]


def test_marks_are_grouped_and_totalled_without_practice(marked):
    add_student(marked, "Absent")
    book = gradebook.get_gradebook(staff(marked))
    absent, student = book.rows
    assert [(group.title, group.points) for group in book.groups] == [
        ("Week 1", 15),
        ("In no assignment", 10),
    ]
    assert student.groups[0].cells == (MarkCell(8, 8, False, late_days=2, attempts=3), MarkCell())
    assert ([part.total for part in student.groups], student.total, student.out_of) == ([8, 10], 8, 15)
    assert ([part.total for part in absent.groups], absent.total) == ([None, None], None)
    assert gradebook.get_student_marks(staff(marked), marked.student_id) == student
    assert (
        gradebook.get_gradebook(staff(marked), assignment_id=marked.assignment_id).groups == book.groups[:1]
    )


def test_search_takes_text_as_text_and_pages_cover_everyone(context, classroom, monkeypatch):
    add_student(classroom, "Élève Straße", section="Lab 7")
    add_student(classroom, "100% Ученик", email="a_b@example.org")
    gone = add_student(classroom, "Gone", external_id="0042")
    with context.writing() as session:
        session.execute(update(Enrolment).filter_by(id=gone).values(removed_at=DUE))
    for search in "ÉLÈVE", "strasse, eleve", "E\u0301le", " lab 7 ":
        assert names(classroom, search=search) == ["Élève Straße"]
    for search in "%", "_", "уЧЕНИК", "A_B@":
        assert names(classroom, search=search) == ["100% Ученик"]
    assert names(classroom, search="\0\ud800") == names(classroom, search="0042") == []
    assert names(classroom, search="0042", with_removed=True) == ["Gone"]

    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    first = gradebook.get_gradebook(staff(classroom))
    second = gradebook.get_gradebook(staff(classroom), cursor=first.page.next_cursor)
    assert [row.student.name for row in first.rows + second.rows] == [
        "100% Ученик",
        "Élève Straße",
        classroom.student.name,
    ]
    assert (second.page.skipped, second.page.total, second.page.next_cursor) == (2, 3, None)


def test_an_override_stands_until_removed_and_is_logged(marked):
    where = staff(marked), marked.student_id, "double"
    for points in -1, 10.5, float("nan"), float("inf"):
        with pytest.raises(Invalid, match="from 0 to 10"):
            overrides.set_override(*where, points=points, reason="Why")
    with pytest.raises(Invalid, match="Give a reason"):
        overrides.set_override(*where, points=1, reason=" ")
    overrides.set_override(*where, points=0, reason="Copied")
    mark = own_mark(get_exercise(get_course(marked.context, marked.student, marked.slug), "double"))
    assert (mark.cell.points, mark.cell.earned, mark.counted.id) == (0, 8, marked.sent[1])
    for _ in range(2):
        overrides.remove_override(*where, reason="Cleared")
    assert get_work(*where).mark.cell == MarkCell(8, 8, False, 2, 3)
    log = audit_log.list_entries(staff(marked), enrolment_id=marked.student_id, exercise="double")
    assert [(entry.who, entry.action, entry.reason) for entry in log.items] == [
        (marked.assistant.name, "removed the override of 0 of 10, leaving 8 of 10", "Cleared"),
        (marked.assistant.name, "overrode the mark, from 8 of 10 to 0 of 10", "Copied"),
    ]


@on_postgresql
def test_changes_made_at_once_take_turns(marked, monkeypatch):
    def change(number):
        overrides.set_override(staff(marked), marked.student_id, "again", points=number, reason="Why\0")
        comments.set_comment(staff(marked), marked.sent[0], f"Comment {number}\0\ud800")

    assert at_once(change, 4) == [None] * 4
    monkeypatch.setattr(paging, "PAGE_SIZE", 5)
    first = audit_log.list_entries(staff(marked))
    second = audit_log.list_entries(staff(marked), cursor=first.next_cursor)
    actions = [entry.action for entry in first.items + second.items]
    assert (len(actions), second.next_cursor) == (8, None)
    assert (
        sum("from no mark" in action for action in actions) == actions.count("commented on a submission") == 1
    )


@on_both_databases
def test_submissions_are_filtered_and_paged_by_key(context, marked):
    def ids(**filters):
        return [entry.id for entry in list_submissions(staff(marked), **filters).items]

    with context.writing() as session:
        session.execute(update(Course).filter_by(id=marked.id).values(time_zone="Asia/Tokyo"))
        tie = update(Submission).filter_by(public_id=marked.sent[2]).values(received_at=DUE + 2 * DAY)
        session.execute(tie)
    assert ids(exercise="double") == ids()[1:] == marked.sent[::-1]
    assert ids(verdict="failed", enrolment_id=marked.student_id) == [marked.sent[2], marked.sent[0]]
    assert ids(enrolment_id=add_student(marked, "Absent")) == []
    assert ids(since=DUE + DAY) == ids(since=datetime(2020, 3, 1, 21, 1)) == ids()[:3]
    assert ids(since=datetime(2020, 3, 1, 21)) == ids()
    first = list_submissions(staff(marked), limit=2)
    second = list_submissions(staff(marked), limit=2, cursor=first.next_cursor)
    assert ([entry.id for entry in first.items + second.items], second.next_cursor) == (ids(), None)
    for bad in {"verdict": "good"}, {"limit": 0}, {"since": datetime.min}:
        with pytest.raises(Invalid):
            ids(**bad)

    fail_grading(marked, marked.sent[1], "No sandbox")
    (failed,) = list_submissions(staff(marked), verdict="grader_error").items
    assert (failed.cause, gradebook.count_grader_errors(staff(marked))) == ("No sandbox", 1)
    current, earlier = get_record(staff(marked), failed.id).results
    assert (current.counts, earlier.counts) == (True, False)
    assert get_report(staff(marked), failed.id, earlier.id).verdict == "passed"
    with pytest.raises(NotFound):
        get_report(staff(marked), marked.sent[0], earlier.id)


def test_staff_see_the_hints_that_a_student_opened(context, admin, student):
    lessons.open_hint(get_exercise(get_course(context, student, "starter"), "sigmoid-relu"), 1)
    (row,) = gradebook.get_gradebook(get_course(context, admin, "starter")).rows
    work = get_work(get_course(context, admin, "starter"), row.student.id, "sigmoid-relu")
    assert [hint.number for hint in work.hints] == [1]


def test_students_and_other_courses_reach_nothing(context, marked, new_classroom):
    other, sent = new_classroom("botany"), marked.sent[0]
    by_submission = [
        lambda course: get_record(course, sent),
        lambda course: get_report(course, sent, 1),
        lambda course: list_submissions(course, cursor=sent),
        lambda course: comments.set_comment(course, sent, "Hello"),
        lambda course: export(course, assignment_id=marked.assignment_id),
    ]
    by_student = [
        lambda course, student: gradebook.get_gradebook(course, cursor=str(student)[:20]),
        lambda course, student: gradebook.get_student_marks(course, student),
        lambda course, student: get_work(course, student, "double"),
        lambda course, student: list_submissions(course, enrolment_id=student),
        lambda course, student: audit_log.list_entries(course, enrolment_id=student),
        lambda course, student: overrides.set_override(course, student, "double", points=1, reason="Why"),
        lambda course, student: overrides.remove_override(course, student, "double"),
    ]
    asked = [(call, {}) for call in by_submission]
    asked += [(call, {"student": id}) for call in by_student for id in (marked.student_id, 10**30)]
    for call, arguments in asked:
        with pytest.raises(Forbidden):
            call(get_course(context, marked.student, marked.slug), **arguments)
        for slug in marked.slug, other.slug:
            with pytest.raises(NotFound):
                call(get_course(context, other.instructor, slug), **arguments)
    with pytest.raises(NotFound):
        comments.get_comment(context, marked.enrol(), sent)


def test_points_read_to_two_places_with_halves_upwards():
    assert list(map(points_text, [0, 100, 8.5, 10 / 3, 0.125, 2.675])) == [
        "0",
        "100",
        "8.5",
        "3.33",
        "0.13",
        "2.68",
    ]
