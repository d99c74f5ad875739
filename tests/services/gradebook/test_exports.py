import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from grader.services.access.course_access import get_course
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.assignments.assignments import create_assignment
from grader.services.core.errors import Invalid
from grader.services.gradebook import exports, overrides
from grader.services.gradebook.gradebook import get_student_marks
from grader.services.gradebook.spreadsheets import as_csv
from grader.services.people import merging
from grader.store.models import Enrolment, ExerciseVersion
from tests.fixtures.gradebook import DUE, add_student
from tests.fixtures.people import as_instructor, joins


def export(classroom, **options):
    return exports.export(get_course(classroom.context, classroom.assistant, classroom.slug), **options)


def table(made):
    return list(csv.reader(io.StringIO(b"".join(made.content).decode(), newline="")))


def problems(made):
    return {one.student.name: one.problem for one in made.unmatched}


def give(classroom, name, points, **roster):
    student = add_student(classroom, name, **roster)
    where = get_course(classroom.context, classroom.assistant, classroom.slug)
    overrides.set_override(where, student, "double", points=points, reason="Why")
    return student


def test_csv_keeps_each_mark_with_its_student_and_tells_none_from_zero(context, marked, monkeypatch):
    monkeypatch.setattr(exports, "STUDENTS_AT_ONCE", 2)
    give(marked, "=1+1", 0, external_id="007", section="É, 1")
    add_student(marked, "Absent", external_id="-12")
    gone = give(marked, "Gone", 1)
    with context.writing() as session:
        session.execute(update(Enrolment).filter_by(id=gone).values(removed_at=DUE))
    heading, *rows = table(export(marked))
    assert heading[:5] == ["\ufeffName", "Email", "ID", "Login", "Section"]
    assert heading[5:] == [
        "Double (out of 10)",
        "Again (out of 5)",
        "Spare (out of 10)",
        "Total of assignments (out of 15)",
    ]
    assert rows == [
        ["'=1+1", "", "007", "", "É, 1", "0", "", "", "0"],
        ["Absent", "", "-12", "", "", "", "", "", ""],
        [marked.student.name, marked.email_of(marked.student), "", "", "", "8", "", "10", "8"],
    ]
    by_assignment = table(export(marked, by="assignment", with_removed=True))
    assert [row[5] for row in by_assignment] == ["Week 1 (out of 15)", "0", "", "1", "8"]


def test_a_draft_is_in_no_total_and_is_exported_only_on_request(marked):
    staff = get_course(marked.context, marked.instructor, marked.slug)
    draft = create_assignment(staff, AssignmentSettings("Week 2", counts_practice=True), {"spare": 30})
    heading, row = table(export(marked))
    assert heading[5:] == ["Double (out of 10)", "Again (out of 5)", "Total of assignments (out of 15)"]
    assert row[5:] == ["8", "", "8"]
    for format in "canvas", "moodle":
        assert export(marked, format=format, by="assignment").titles == ("Week 1",)
    shown = get_student_marks(staff, marked.student_id)
    assert (shown.total, shown.out_of) == (8, 15)
    assert [row[5:] for row in table(export(marked, assignment_id=draft.id))] == [
        ["Spare (out of 30)"],
        ["30"],
    ]


def test_an_lms_file_has_unassigned_exercises_only_on_request(marked):
    for format in "canvas", "moodle":
        made = export(marked, format=format)
        assert (made.titles, made.unassigned_left_out) == (("Double", "Again"), ("Spare",))
        assert export(marked, format=format, with_unassigned=True).titles == ("Double", "Again", "Spare")


def test_a_search_does_not_make_a_shared_id_usable(marked):
    give(marked, "One", 1, login="same", section="Monday")
    give(marked, "Two", 2, login="same", section="Friday")
    made = export(marked, format="canvas", search="monday")
    assert table(made)[2:] == [["One (same)", "", "", "", "Monday", "1", ""]]
    assert (made.students, list(problems(made))) == (1, ["One"])


def test_xlsx_keeps_text_as_text(marked):
    texts = ["<r>&</r>", "=1+1", "{=1+1}"]
    for number, text in enumerate(texts):
        give(marked, text, 10 / 3, external_id=f"00{number}", login="http://example.org")
    rows = list(openpyxl.load_workbook(io.BytesIO(b"".join(export(marked, format="xlsx").content))).active)
    ours = [row for row in rows[1:] if row[0].value != marked.student.name]
    assert [[cell.value for cell in row[:7]] for row in ours] == [
        [text, None, f"00{number}", "http://example.org", None, 3.33, None]
        for number, text in enumerate(texts)
    ]
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}


@given(st.lists(st.text('=+-@;,"\t\r\n a(', max_size=8), min_size=1, max_size=3))
def test_no_csv_cell_is_a_formula_however_the_line_is_split(texts):
    text = b"".join(as_csv([["first", *texts]])).decode()
    for delimiter in ",;\t":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            assert {cell for cell in row if cell.lstrip().startswith(tuple("=+-@"))} <= {"-"}


def test_canvas_gets_exact_ids_and_no_name_to_guess_from(marked):
    give(marked, "Twin", 1, canvas_id="55", external_id="007", login="twin.1", section="A")
    give(marked, "Twin", 2, external_id="56")
    give(marked, "Points Possible", 3, external_id="=1+1", canvas_id="55th")
    give(marked, "Shared", 4, login="same")
    give(marked, "Shared too", 5, login="SAME", external_id="1.2.3")
    made = export(marked, format="canvas", by="assignment")
    email = marked.email_of(marked.student)
    assert table(made) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 1"],
        ["Points Possible", "", "", "", "", "15"],
        ["Points possible (=1+1)", "", "", "", "", "3"],
        ["Shared (same)", "", "", "", "", "4"],
        ["Shared too (1.2.3)", "", "", "", "", "5"],
        [f"{marked.student.name} ({email})", "", "", "", "", "8"],
        ["Twin (007)", "55", "007", "twin.1", "A", "1"],
        ["Twin (56)", "", "56", "", "", "2"],
    ]
    assert list(problems(made)) == ["Points Possible", "Shared", "Shared too", marked.student.name]


def test_canvas_misreads_no_title(context, marked):
    for title, expected in [
        ("Homework (2)", ("Homework [2]", "Homework [2] #2")),
        ("The Final Score", ("The Final score", "The Final score #2")),
        ("Section", ("Section #2", "Section #3")),
    ]:
        with context.writing() as session:
            session.execute(update(ExerciseVersion).values(title=title))
        assert export(marked, format="canvas", assignment_id=marked.assignment_id).titles == expected


def test_moodle_gets_no_row_with_a_blank_id(marked):
    give(marked, "A Both", 1, external_id="007", email="a@example.org")
    give(marked, "B Zero", 2, external_id="0", email="+b@example.org")
    give(marked, "Number", 0, external_id="9")
    by_email, by_id = (export(marked, format="moodle", match=match) for match in ("email", "id"))
    heading, *rows = table(by_id)
    assert ",".join(heading) == (
        "First name,Last name,ID number,Institution,Department,Email address,Double,Again"
    )
    assert rows == [
        ["A", "Both", "007", "", "", "a@example.org", "1", "-"],
        ["", "Number", "9", "", "", "(none)", "0", "-"],
    ]
    assert list(problems(by_id)) == ["B Zero", marked.student.name]
    assert [(row[2], row[6]) for row in table(by_email)[1:]] == [("007", "1"), ("(none)", "8")]
    assert problems(by_email) == {
        "B Zero": "A spreadsheet would run “+b@example.org” as a formula.",
        "Number": "Has no email address.",
    }


def test_no_file_puts_unconfirmed_marks_under_the_rosters_ids(classroom):
    def rows():
        return [
            [row for row in table(export(classroom, with_unassigned=True, **each)) if "7" in row]
            for each in files
        ]

    files = {}, {"format": "canvas"}, {"format": "moodle"}, {"format": "moodle", "match": "id"}
    roster = {"external_id": "s-1", "email": "one@example.edu", "login": "one", "canvas_id": "55"}
    student = add_student(classroom, "Student One", section="A", **roster)
    joins(classroom, "one@example.edu", name="Student One")
    overrides.set_override(as_instructor(classroom), student, "double", points=7, reason="Why")
    assert rows() == [
        [["Student One (unconfirmed)", "", "", "", "A", "7"]],
        [["Student One (unconfirmed)", "", "", "", "A", "7"]],
        [],
        [],
    ]
    for each in files:
        assert problems(export(classroom, with_unassigned=True, **each))["Student One"].startswith(
            "Is unconfirmed"
        )
    merging.settle_match(as_instructor(classroom), student, same=True)
    assert rows() == [
        [["Student One", "one@example.edu", "s-1", "one", "A", "7"]],
        [["Student One (s-1)", "55", "s-1", "one", "A", "7"]],
        *[[["Student", "One", "s-1", "", "", "one@example.edu", "7"]]] * 2,
    ]


def test_an_export_that_cannot_be_made_names_the_field(classroom):
    for field, value in ("format", "pdf"), ("by", "week"), ("match", "name"), ("by", "assignment"):
        with pytest.raises(Invalid) as refused:
            export(classroom, **{field: value})
        assert refused.value.field == field
