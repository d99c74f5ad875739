import re

from grader.services.access.course_access import get_course
from grader.services.assignments.assignments import delete_assignment, list_assignments
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.pages import code_in, hidden_fields, soup, text_of

COURSE = "/courses/algebra"
LESSON, NEW = f"{COURSE}/exercises/double", f"{COURSE}/assignments/new"
WEEK = {"title": "Week <1>", "exercises": "double", "points.double": "2.5"}


def filled(response):
    """What a browser would send of the page's form."""
    fields = soup(response).select("main form input:not([type=checkbox]), main form input[checked]")
    return {field["name"]: field["value"] for field in fields}


def test_a_refused_form_keeps_what_was_typed(classroom, tab_of):
    tab = tab_of(classroom.instructor)
    for name, typed in ("due_at", "2030-03-01"), ("max_attempts", "2.5"), ("late_penalty", "nan"):
        refused = tab.fill(NEW, **WEEK | {name: typed})
        assert refused.status_code == 422
        assert soup(refused).select_one("[aria-invalid]")["name"] == name
        assert filled(refused).items() >= (WEEK | {name: typed}).items()
        assert "is_draft" not in filled(refused)


def test_a_stale_form_says_what_it_would_undo(context, classroom, tab_of):
    tab = tab_of(classroom.instructor)
    edit = tab.fill(NEW, **WEEK, due_at="2030-03-01T23:59", late_penalty="7").location + "/edit"
    form = filled(tab.get(edit))
    assert tab.post(edit, data=form | {"max_attempts": "3"}).status_code == 303

    mistyped = tab.post(edit, data=form | {"title": " "})
    stale = tab.post(edit, data=filled(mistyped) | {"title": "Mine"})
    assert stale.status_code == 409
    assert "Title Saved now “Week <1>” Yours “Mine” Attempts Saved now 3 Yours unlimited" in text_of(stale)
    assert tab.post(edit, data=filled(stale)).status_code == 303

    (saved,) = list_assignments(get_course(context, classroom.instructor, "algebra"))
    assert (saved.settings.title, saved.settings.late_penalty) == ("Mine", 0.07)
    delete_assignment(get_course(context, classroom.instructor, "algebra"), saved.id)
    orphaned = tab.post(edit, data=form)
    assert (soup(orphaned).main.form["action"], filled(orphaned)["due_at"]) == (NEW, "2030-03-01T23:59")


def test_a_draft_shows_to_staff_alone(classroom, tab_of):
    instructor, student = tab_of(classroom.instructor), tab_of(classroom.student)
    page = instructor.fill(NEW, **WEEK, is_draft="yes").location
    for url in COURSE, LESSON, page:
        assert "Draft: staff only" in text_of(instructor.get(url))
    assert "Week" not in student.get(COURSE).text
    urls = LESSON, f"{LESSON}/deadlines", f"{LESSON}/history", page, f"{page}/edit", NEW
    assert [student.get(url).status_code for url in urls] == [404] * 3 + [403] * 3


def test_after_the_close_submit_keeps_the_code_and_run_works(classroom, tab_of, grading):
    tab_of(classroom.instructor).fill(NEW, **WEEK, closes_at="2020-01-10T23:59")
    tab, code = tab_of(classroom.student), "def solve(n): return n + n"
    refused = tab.fill(LESSON, source=code)
    assert (refused.status_code, code_in(refused), code_in(tab.get(LESSON))) == (403, code, code)
    assert "closed on Fri 10 Jan 2020, 23:59 UTC" in text_of(refused)
    assert "1 of 1 passed" in text_of(tab.press("Run", LESSON))
    assert "Nothing to submit just now" in text_of(tab.get(COURSE))


def test_staff_and_students_are_told_that_practice_does_not_count(classroom, tab_of, grade_queued):
    classroom.submit(classroom.student, scoring(4))
    grade_queued()
    instructor, student = tab_of(classroom.instructor), tab_of(classroom.student)
    page = instructor.fill(NEW, **WEEK, max_attempts="1").location
    assert "earns no mark here" in text_of(instructor.get(page))
    assert "Practised by 1 student" in text_of(instructor.get(page))
    assert "your earlier practice does not count · 1 attempt left" in text_of(student.get(COURSE))
    assert "Solved" not in text_of(student.get(COURSE))
    assert "Submit again to earn a mark" in text_of(student.get(LESSON))
    work = f"{COURSE}/gradebook/{classroom.enrolment_id(classroom.student)}/double"
    for shown in student.get(f"{LESSON}/history"), instructor.get(work):
        assert "earns no mark here, and uses no attempts" in text_of(shown)
        assert soup(shown).select_one(".attempt .badge").string == "Practice"

    instructor.post(f"{page}/edit", data=filled(instructor.get(f"{page}/edit")) | {"counts_practice": "yes"})
    assert "counts towards their marks" in text_of(instructor.get(page))
    assert "2.5 of 2.5 points · 1 attempt left" in text_of(student.get(COURSE))


def test_an_exercise_given_anothers_number_takes_its_place(classroom, tab_of):
    tab, url = tab_of(classroom.instructor), f"{COURSE}/assignments/order"
    for slug in "ab":
        classroom.add_exercise(slug, DOUBLE)

    def order_after(moved):
        shown = [field["value"] for field in soup(tab.get(url)).select("[name=exercises]")]
        tab.post(url, data=hidden_fields(tab.get(url)) | {"exercises": shown} | moved)
        return [field["value"] for field in soup(tab.get(url)).select("[name=exercises]")]

    assert order_after({"place.b": "1"}) == ["b", "double", "a"]
    assert order_after({"place.b": "2"}) == ["double", "b", "a"]


def test_a_mark_reads_the_same_to_its_student_as_in_the_gradebook(classroom, tab_of, grade_queued):
    staff, student = tab_of(classroom.instructor), tab_of(classroom.student)
    staff.fill(NEW, **WEEK | {"points.double": "8.5"})
    classroom.submit(classroom.student, scoring(1))  # 2.125 points
    grade_queued()
    pages = (
        student.get(COURSE),
        student.get(LESSON),
        student.get(f"{LESSON}/history"),
        staff.get(f"{COURSE}/gradebook"),
    )
    assert [set(re.findall(r"2\.1\d+", text_of(page))) for page in pages] == [{"2.13"}] * 4
