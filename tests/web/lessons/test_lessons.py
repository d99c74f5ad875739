import pytest
from sqlalchemy import delete, select

from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.exercises import lessons
from grader.services.submissions import submitting
from grader.store.models import SignIn, Submission
from grader.store.models.base import now
from grader.store.models.courses import HintOpening
from grader.web.shared.diffs import MAX_COMPARED_LINES
from tests.fixtures.context import (
    PASSWORD,
    SIGMOID_RELU,
    at_once,
    count_rows,
    on_both_databases,
    starter_exercise,
)
from tests.fixtures.pages import EXERCISE, Tab, code_in, hidden_fields, soup, text_of

CODE = "\n# </textarea> \0 é\n"
LAB = "/courses/starter/exercises/relu-lab"


@pytest.fixture
def classmate_tab(app, new_student):
    new_student(2)
    tab = Tab(app)
    tab.sign_in("student-2@example.edu")
    return tab


def test_what_is_not_open_is_not_in_the_view_or_the_page(context, student, student_tab, sigmoid_relu):
    lesson = sigmoid_relu.lesson
    view = repr(lessons.get_lesson(starter_exercise(context, student)))
    for secret in *lesson.hints, *lesson.solution.steps, *(question.explanation for question in lesson.quiz):
        assert repr(secret) not in view
    page = student_tab.get(f"{EXERCISE}?hint=1")
    assert not soup(page).select("#hints li, #solution li, #quiz .notice")
    assert "Step 1" not in page.text


@on_both_databases
def test_hints_open_in_order_and_are_recorded_once(context, student, new_student, sigmoid_relu):
    def open_hint(number):
        lessons.open_hint(starter_exercise(context, student), number)

    with pytest.raises(Invalid):
        open_hint(2)
    for number in 0, 4, 10**30:
        with pytest.raises(NotFound):
            open_hint(number)
    began = now()
    assert at_once(lambda _: open_hint(1), 4) == [None] * 4
    with context.reading() as session:
        opening = session.scalars(select(HintOpening)).one()
        assert (opening.user_id, opening.number) == (student.user_id, 1)
        assert began <= opening.opened_at <= now()
    assert lessons.get_lesson(starter_exercise(context, student)).hints == sigmoid_relu.lesson.hints[:1]
    assert lessons.get_lesson(starter_exercise(context, new_student(2))).hints == ()


@pytest.mark.parametrize("setting", ["after_close", "never"])
def test_a_shut_solution_is_for_staff_alone(context, student, student_tab, admin_tab, setting):
    form = hidden_fields(student_tab.get(EXERCISE)) | {"source": CODE, "solutions": setting}
    assert student_tab.post("/courses/starter/settings", data=form).status_code == 403
    assert "Step 1" in student_tab.press("Show the solution").text

    admin_tab.post(
        "/courses/starter/settings",
        data=hidden_fields(admin_tab.get("/courses/starter/settings")) | {"solutions": setting},
    )
    page = student_tab.get(f"{EXERCISE}?solution=1")
    assert "Step 1" not in page.text
    assert "Show the solution" not in page.text
    for headers in {}, {"X-Fragment": "1"}:
        assert student_tab.post(f"{EXERCISE}/solution", data=form, headers=headers).status_code == 403
    with pytest.raises(Forbidden):
        lessons.get_solution(starter_exercise(context, student))
    assert "Step 1" in admin_tab.press("Show the solution").text


def test_the_quiz_explains_only_a_right_answer(student_tab, sigmoid_relu):
    first, second, _ = sigmoid_relu.lesson.quiz
    answers = {"quiz-0": first.answer, "quiz-1": (second.answer + 1) % 2, "quiz-2": "\0"}
    page = soup(student_tab.press("Check my answers", **answers))
    right, wrong, missing = (notice.text.strip() for notice in page.select("#quiz .notice"))
    assert right.startswith(f"Right. {first.explanation[:10]}")
    assert (wrong, missing) == ("Not quite. Try another answer.", "Choose an answer.")
    assert len(page.select("#quiz [checked]")) == 2


@on_both_databases
def test_every_button_keeps_a_private_draft(context, student_tab, classmate_tab, sigmoid_relu, grading):
    for button in "Run", "Save draft", "Open hint 1", "Show the solution", "Check my answers":
        assert code_in(student_tab.press(button, source=CODE + button)) == CODE + button
    assert code_in(classmate_tab.get(EXERCISE)) == sigmoid_relu.starter
    assert count_rows(context, Submission) == 0


def test_the_newer_of_draft_and_submission_is_shown(student_tab):
    form = hidden_fields(student_tab.get(EXERCISE))
    for path, source in ("/draft", "one"), ("", "two"), ("/draft", ""), ("", "two"):
        student_tab.post(EXERCISE + path, data=form | {"source": source})
        assert code_in(student_tab.get(EXERCISE)) == source


def test_a_queued_run_can_be_checked_again_without_losing_edits(student_tab, grade_queued, monkeypatch):
    monkeypatch.setattr("grader.web.shared.fragments.WAIT_SECONDS", 0)
    waiting = student_tab.press("Run", source="x = 20", call="x + 1")
    assert "You are next in line." in text_of(waiting)
    assert "Refresh" not in waiting.headers
    form = hidden_fields(waiting) | {"source": "edited", "run": waiting.request.args["run"]}
    grade_queued()
    done = student_tab.post(f"{EXERCISE}/draft", data=form, follow_redirects=True)
    assert [each.text for each in soup(done).select("#result dt")] == ["Call", "Returned"]
    assert ("Returned 21" in text_of(done), code_in(done)) == (True, "edited")
    assert student_tab.get(f"{EXERCISE}?run=pruned").status_code == 200


def test_a_labs_sliders_outlast_an_expired_sign_in(context, student_tab):
    page = student_tab.get(LAB)
    sliders = {slider["name"]: "1.5" for slider in soup(page).select("[type=range]")}
    with context.writing() as session:
        session.execute(delete(SignIn))
    refused = student_tab.post(LAB, data=hidden_fields(page) | sliders)
    credentials = {"email": "student-1@example.edu", "password": PASSWORD}
    student_tab.post(LAB, data=hidden_fields(refused) | credentials)
    assert [slider["value"] for slider in soup(student_tab.get(LAB)).select("[type=range]")] == ["1.5"] * 4


@on_both_databases
def test_changes_are_from_the_authors_previous_attempt(context, student, admin, student_tab, classmate_tab):
    def changes(source, actor=student):
        return f"/submissions/{submitting.submit(context, actor, *SIGMOID_RELU, source).id}/changes"

    first = changes(b"a\r\nb\r\n")
    changes(b"someone else's", admin)
    second = changes(b"a\n<b>")
    assert "no earlier attempt" in text_of(student_tab.get(first))
    lines = [(line.name, line.text) for line in soup(student_tab.get(second)).select(".diff .line")]
    assert lines == [("span", "a\n"), ("del", "b\n"), ("ins", "<b>\n")]
    assert classmate_tab.get(second).status_code == 404
    assert "the same in both" in text_of(student_tab.get(changes(b"a\n<b>\n")))
    assert "not compared" in text_of(student_tab.get(changes(b"a\n" * (MAX_COMPARED_LINES + 1))))


def test_restoring_leaves_the_draft_until_it_is_worked_on(context, student, student_tab, classmate_tab):
    query = f"?restore={submitting.submit(context, student, *SIGMOID_RELU, b'old').id}"
    student_tab.press("Save draft", source="draft")
    assert code_in(student_tab.get(EXERCISE + query)) == "old"
    assert code_in(student_tab.get(EXERCISE)) == "draft"
    assert code_in(student_tab.press("Save draft", EXERCISE + query)) == "old"
    assert classmate_tab.get(EXERCISE + query).status_code == student_tab.get(LAB + query).status_code == 404


def test_a_warning_on_a_right_answer_is_in_plain_sight(student_tab, grading):
    source = "import numpy as np\ndef solve(xs):\n    return [[1 / (1 + np.exp(-x)), max(0, x)] for x in xs]"
    page = soup(student_tab.press("Run", source=source))
    assert "overflow" in page.select_one("#result details[open] .notice").text


def test_static_files_are_cached_only_under_their_own_version(tab):
    address = soup(tab.get("/sign-in")).select_one("link[rel=stylesheet]")["href"]
    assert tab.get(address).cache_control.max_age == 365 * 24 * 60 * 60
    assert tab.get("/static/0123456789ab/theme.css").cache_control.max_age == 0


def test_a_quiz_question_keeps_its_maths_in_its_name(student_tab):
    with_maths, plain, *_ = soup(student_tab.get(EXERCISE)).select("#quiz [role=radiogroup]")
    assert with_maths["aria-label"].startswith("\\sigma(2) is about")
    assert not with_maths.has_attr("aria-labelledby")
    assert (plain.get("aria-label"), plain["aria-labelledby"]) == (None, "quiz-1")
