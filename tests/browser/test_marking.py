"""Two markers mark a notebook homework, which is released and disputed."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from grader.services.access.course_access import get_course
from grader.services.assignments import assignments
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.gradebook.student_work import get_work
from grader.services.marks import marks
from grader.store.models import Submission
from grader.store.models.base import now
from tests.browser.test_accessibility import check
from tests.fixtures.browser import expect_heading, sign_in
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.hand_ins import notebook, picture
from tests.fixtures.processes import PATIENCE_SECONDS

# Ten points: 4 from the cases, 1 for clear code and 5 for the written answer.
RUBRIC = """
[parts.code]
title = "The code"

[parts.why]
title = "Why it doubles"
question = "Why is $n + n = 2n$?"

[[rubric]]
name = "clear"
part = "code"
points = 1

[[rubric]]
name = "needless loop"
part = "code"
points = -0.5

[[rubric]]
name = "names the law"
part = "why"
points = 3

[[rubric]]
name = "gives an example"
part = "why"
points = 2
"""
MARK = "# md:<!-- answer: why -->\n"
HOMEWORK = exercise_files(
    RUBRIC, *(case(f"case {n}", f"solve({n})", part="code", visible=n == 1) for n in range(1, 5))
) | {
    "solution.ipynb": notebook("def solve(n):\n    return 2 * n"),
    "starter.ipynb": notebook("def solve(n):\n    pass", MARK),
}
LOOP = "def solve(n):\n    total = 0\n    for _ in range(min(n, 3)):\n        total += 2\n    return total"
WORK = {
    "Student Alpha": (
        "def solve(n):\n    twice = n + n\n    return twice",
        "By distributivity: $3 + 3 = 6$.",
    ),
    "Student Beta": ("def solve(k):\n    y = k+k\n\n    return y", "By distributivity."),
    "Student Gamma": (LOOP, "It just is."),
}


@pytest.fixture
def tab_for(browser, site, classroom):
    contexts = []

    def open_tab(actor, path, javascript=True):
        contexts.append(context := browser.new_context(java_script_enabled=javascript))
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        (page := context.new_page()).goto(site + path)
        sign_in(page, classroom.email_of(actor))
        return page

    yield open_tab
    for context in contexts:
        context.close()


def hand_in(classroom, student, code, answer):
    sent = notebook(f"# md:By {student.name}", MARK + answer, code, outputs=[picture(200)])
    return classroom.submit(student, [("homework.ipynb", sent)], "homework").id


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_answer(page, text):
    """Its script has run once the keys are offered."""
    expect(page.locator("#work")).to_contain_text(text)
    expect(page.get_by_label("Use keys")).to_be_visible()


def test_two_markers_mark_a_notebook_homework_that_is_released_and_disputed(
    context, classroom, grade_queued, tab_for
):
    staff, exercise_id = (
        get_course(context, classroom.instructor, "algebra"),
        classroom.add_exercise("homework", HOMEWORK),
    )
    settings = AssignmentSettings(
        "Week 1", is_draft=False, due_at=now() + timedelta(hours=1), late_penalty=0.1
    )
    assignments.create_assignment(staff, settings, {"homework": 20})
    students = {name: classroom.enrol(name=name) for name in WORK}
    sent = {name: hand_in(classroom, students[name], *WORK[name]) for name in WORK}
    grade_queued()
    with context.writing() as session:
        late = update(Submission).filter_by(public_id=sent["Student Gamma"])
        session.execute(late.values(received_at=now() + timedelta(hours=2)))
        marks.refresh(session, exercise_id)

    one, complaints = tab_for(classroom.instructor, "/courses/algebra/gradebook"), []
    one.on("pageerror", lambda error: complaints.append(error.message))
    one.get_by_role("link", name="Mark by hand and release").click()
    one.get_by_role("link", name="Mark : Sample").click()
    click(one, "Hide names")
    click(one, "Next unmarked : The code")
    expect_answer(one, "twice = n + n")
    expect(one.get_by_label("Also mark the other answer that is the same")).not_to_be_checked()
    one.keyboard.press("g")
    expect(one.locator(".notebook img")).to_have_js_property("naturalWidth", 1)
    assert "Alpha" not in one.content()

    # The second marker has no JavaScript, and gets the one answer outside the first's group.
    two = tab_for(classroom.assistant, "/courses/algebra/marking/homework", javascript=False)
    click(two, "Next unmarked : The code")
    two.get_by_label("needless loop").check()
    two.get_by_label("Cell", exact=True).fill("3")
    two.get_by_label("Line", exact=True).fill("3")
    two.get_by_label("Comment on this line").fill("Multiply instead.")
    two.get_by_label("Keep these comments as remarks").check()
    click(two, "Save and next")
    expect(two.get_by_text("Other markers have the rest of this part.")).to_be_visible()

    one.keyboard.press("1")
    one.locator("#cell-3-line-2").click(position={"x": 40, "y": 8})
    one.keyboard.type("Good, but 1 thing:")
    one.reload()
    expect_answer(one, "twice = n + n")
    expect(one.locator("#total")).to_have_text("1 of 1")
    comment = one.locator("#cell-3-line-2 + fieldset textarea")
    comment.focus()
    click(one, "Multiply instead.")
    expect(comment).to_have_value("Good, but 1 thing:\n\nMultiply instead.")
    check(one)
    one.context.set_offline(True)
    one.keyboard.press("Enter")
    expect(one.get_by_role("alert")).to_contain_text("Your work is still here")
    one.context.set_offline(False)
    one.get_by_role("button", name="Save and next").dblclick()
    expect(one.get_by_text("Marked 2 answers.")).to_be_visible()

    click(one, "Next unmarked : Why it doubles")
    keys = {"3 + 3": "12", "distributivity": "1", "It just is": "0"}
    for marked in range(3):
        expect(one.get_by_role("link", name=f"{marked} of 3 marked")).to_be_visible()
        expect_answer(one, "The student\u2019s answer")
        written = " ".join(one.locator(".written-answer").inner_text().replace("+", " + ").split())
        one.keyboard.type(next(keys[words] for words in keys if words in written))
        one.keyboard.press("Enter")
    expect(one.get_by_text("This part is all marked.")).to_be_visible()

    gamma = tab_for(students["Student Gamma"], f"/submissions/{sent['Student Gamma']}")
    expect_heading(gamma, "Failed")
    assert "Multiply instead." not in gamma.content()
    one.get_by_role("link", name="Release", exact=True).click()
    click(one, "Release : Sample")
    expect(one.get_by_text("The hand marks are released.")).to_be_visible()

    def points():
        return [
            get_work(staff, classroom.enrolment_id(each), "homework").mark.cell.points
            for each in students.values()
        ]

    # Worked by hand, out of 20: (4 + 1 + 5) x 2, (4 + 1 + 3) x 2, and (3 - 0.5 + 0) x 2 x 0.9 for a day late.
    assert points() == pytest.approx([20, 16, 4.5])

    gamma.reload()
    expect(gamma.locator(".line-note")).to_have_text("Multiply instead.")
    why = gamma.locator("details", has_text="second look at Why it doubles")
    why.get_by_text("Ask for a second look").click()
    why.get_by_label("What should staff look at again").fill("My loop is an example.")
    click(gamma, "Send the request")
    expect(gamma.get_by_text("You asked for a second look")).to_be_visible()
    two.get_by_role("link", name="Second looks").click()
    two.get_by_role("link", name="My loop is an example.").click()
    expect(two.locator("main")).to_contain_text("It just is.")
    two.get_by_label("gives an example").check()
    two.get_by_label("Reply").fill("So it is.")
    click(two, "Send the reply")
    expect(two.get_by_text("Your reply is saved.")).to_be_visible()
    gamma.reload()
    expect(gamma.get_by_text("The points went from 0 to 2.")).to_be_visible()
    assert points() == pytest.approx([20, 16, (3 - 0.5 + 2) * 2 * 0.9])
    assert complaints == []
