"""Drafts and terms as the forms send them, which is all that a browser without the script has."""

import io
from datetime import timedelta

import pytest
from sqlalchemy import update

from grader.services.submissions import code_drafts, submitting
from grader.services.submissions.code_drafts import Edit, Stamp
from grader.store.models import Exercise, Submission
from grader.store.models.assignments import Assignment
from grader.store.models.base import now
from tests.fixtures.context import SIGMOID_RELU, at_once, count_rows, on_both_databases, starter_exercise
from tests.fixtures.pages import EXERCISE, code_in, hidden_fields, soup, text_of

YESTERDAY = now() - timedelta(hours=20)


@pytest.fixture
def exercise(context, student):
    return starter_exercise(context, student)


@pytest.fixture
def kept(exercise):
    """The draft, and then the earlier ones."""
    return lambda: [
        each.text for each in (code_drafts.latest_work(exercise), *code_drafts.earlier_drafts(exercise))
    ]


@pytest.fixture
def open_page(student_tab):
    def opened(query=""):
        page = student_tab.get(EXERCISE + query)
        form = hidden_fields(page) | {"source": code_in(page), "hint": "1"}
        return lambda path, **fields: student_tab.post(
            EXERCISE + path, data=form | fields, follow_redirects=bool(path)
        )

    return opened


def test_a_page_with_nothing_typed_saves_nothing(open_page, kept, sigmoid_relu):
    old = open_page()
    open_page()("/draft", source="newer")
    afresh = open_page("?starter=1")
    for path in "/draft", "/hints", "/quiz", "/solution":
        assert code_in(old(path)) == "newer"
    assert code_in(afresh("/quiz")) == sigmoid_relu.starter
    assert kept() == ["newer"]


def test_an_edit_of_an_old_draft_is_set_aside_until_it_is_chosen(student_tab, open_page, kept):
    old = open_page()
    open_page()("/draft", source="newer")
    asked = old("/hints", source="mine")
    assert (code_in(asked), kept()) == ("mine", ["newer", "mine"])
    assert not soup(asked).select_one("#conflict").has_attr("hidden")
    student_tab.post(f"{EXERCISE}/draft", data=hidden_fields(asked) | {"source": "mine"})
    assert kept() == ["mine", "newer"]


@on_both_databases
def test_an_old_page_submits_without_replacing_a_newer_draft(context, open_page, kept):
    old = open_page()
    open_page()("/draft", source="newer")
    old("", source="mine")
    assert (count_rows(context, Submission), kept()) == (1, ["newer", "mine"])


def test_an_upload_and_a_submission_from_elsewhere_keep_what_they_replace(context, student, open_page, kept):
    open_page()("/draft", source="typed", file=(io.BytesIO(b"typed and uploaded"), "a.py"))
    submitting.submit(context, student, *SIGMOID_RELU, b"sent")
    assert kept() == ["sent", "typed and uploaded", "typed"]
    open_page()("/draft", source="sent and edited")
    assert kept() == ["sent and edited", "typed and uploaded", "typed"]
    open_page()("/draft", source="")
    assert kept() == ["", "sent and edited", "typed and uploaded", "typed"]


def test_a_pages_edits_count_in_the_order_that_they_were_made(exercise, kept):
    for number in 1, 3, 2:
        code_drafts.save_code_draft(exercise, Edit(b"x" * number, "", Stamp("page", number)))
    assert kept() == ["xxx"]


@on_both_databases
def test_of_edits_that_arrive_together_one_is_the_draft_and_none_is_lost(exercise, kept):
    def save(number):
        return code_drafts.save_code_draft(exercise, Edit(b"%d" % number, "", Stamp(f"page{number}")))

    assert [saved.set_aside_as for saved in at_once(save, 4)].count(None) == 1
    assert sorted(kept()) == ["0", "1", "2", "3"]


def test_earlier_drafts_are_few_and_private(exercise, kept, student_tab, admin_tab, monkeypatch):
    monkeypatch.setattr(code_drafts, "MAX_EARLIER_DRAFTS", 2)
    for text in "abcd":
        code_drafts.save_code_draft(exercise, Edit(text.encode(), "", Stamp(text), "overruling"))
    assert kept() == ["d", "c", "b"]
    for link in soup(student_tab.get(f"{EXERCISE}/history")).select("#drafts li:first-child a"):
        assert (student_tab.get(link["href"]).status_code, admin_tab.get(link["href"]).status_code) == (
            200,
            404,
        )


@pytest.mark.parametrize(
    ("shown", "actual", "cost"),
    [
        (None, {"max_attempts": 1}, "your last attempt"),
        ({"max_attempts": 3}, {"max_attempts": 2}, "one of your 2 remaining attempts"),
        ({"due_at": YESTERDAY}, {"due_at": YESTERDAY, "late_penalty": 0.1}, "lose 10% of its score"),
        ({}, {"counts": "last"}, "Your last attempt counts"),
        (None, {"due_at": now() + timedelta(days=9), "late_penalty": 0.1}, None),
        ({"due_at": YESTERDAY, "late_penalty": 0.1}, {"max_attempts": None}, None),
        ({"max_attempts": 1}, {"max_attempts": 2}, None),
    ],
)
def test_a_submission_that_costs_more_than_the_page_said_is_handed_back(
    context, exercise, student_tab, open_page, shown, actual, cost
):
    def assign(settings):
        with context.writing() as session:
            session.merge(
                Assignment(id=99, course_id=exercise.course.id, title="Exam", is_draft=False, **settings)
            )
            session.flush()
            session.execute(update(Exercise).filter_by(id=exercise.id).values(assignment_id=99))

    if shown is not None:
        assign(shown)
    send = open_page()
    assign(actual)
    answer = send("", source="mine")
    if cost:
        assert (answer.status_code, code_in(answer), count_rows(context, Submission)) == (409, "mine", 0)
        assert cost in text_of(answer)
        form = hidden_fields(answer) | {"source": "mine"}
        answer, again = (student_tab.post(EXERCISE, data=form) for _click in range(2))
        assert again.location == answer.location
    assert (answer.status_code, count_rows(context, Submission)) == (303, 1)
