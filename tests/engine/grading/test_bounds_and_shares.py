"""Bounds, labels, a case's own checker, and partial credit."""

import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.model.report import student_view
from grader.services.exercises import exercise_facts
from tests.fixtures.exercises import case, exercise_files, verdicts

ECHO = "def echo(given, got, expected): return got"


@pytest.fixture(scope="module")
def bounded(sandbox):
    keys = {"given": "low = 0.9", "at_least": "low", "at_most": "1", "label": "the accuracy", "visible": True}
    return build(sandbox, exercise_files(case(**keys)))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("np.float32(0.9)", ""),
        ("1", ""),
        ("0.8999", "The accuracy is 0.8999, but should be at least 0.9 and at most 1."),
        ("np.nan", "The accuracy is nan, but should be at least 0.9 and at most 1."),
        ("True", "For the accuracy, your code returned a bool (True), but should return a real number, at"),
    ],
)
def test_bounds(sandbox, bounded, value, message):
    (only,) = grade(sandbox, bounded, f"import numpy as np\ndef solve(): return {value}".encode()).cases
    assert (only.verdict, only.cause, only.spread) == ("wrong" if message else "passed", None, None)
    assert only.message.startswith(message)
    assert only.expected == exercise_facts.examples(bounded)[0].expected == "at least 0.9 and at most 1"


def test_a_checker_may_give_a_share_and_other_cases_are_compared(judge):
    answers = ["0.25", "(0.5, 'Half.')", "1", "0", "2", "math.nan"]
    cases = [case(answer, f"solve({answer})", check="echo", points=2, visible=True) for answer in answers]
    report = judge("def solve(x): return x", *cases, case(call="solve(7)", returns="7"), checker=ECHO)
    assert verdicts(report) == ["wrong", "wrong", "passed", "wrong", "wrong", "wrong", "passed"]
    assert [case.earned for case in report.cases] == [0.5, 1, 2, 0, 0, 0, 1]
    assert (report.score, report.cases[1].message) == (4.5 / 13, "Half.")
    assert "not True, a sentence or a share" in report.cases[4].staff_note


def test_a_case_earns_the_least_of_its_draws(judge):
    source = "shares = [1, 0.75, 0.25, 0.5]\ndef solve(): return shares.pop(0)"
    assert judge(source, case(check="echo", repeat=4), checker=ECHO).score == 0.25


def test_a_hidden_share_cannot_spell_out_an_input(judge):
    cases = [case(share, f"solve({share})", check="echo") for share in ("0.33341234", "0.999999")]
    shown = student_view(judge("def solve(x): return x", *cases, checker=ECHO))
    assert [(case.earned, case.message) for case in shown.cases] == [(1 / 3, ""), (0.99, "")]


@pytest.mark.parametrize(
    ("keys", "files", "words"),
    [
        ({"check": "echo"}, {}, "there is no checker.py"),
        ({"check": "ecko"}, {"checker": ECHO}, "did you mean ecko"),
        ({"check": "echo", "returns": "0.5"}, {"checker": ECHO}, "refuses the expected value"),
        ({"at_least": "2", "at_most": "1"}, {}, "nothing can pass"),
        ({"at_least": "[1]"}, {}, "must give a finite number"),
        ({"at_least": "1", "returns": "1"}, {}, "not both"),
        ({"at_least": "2"}, {"solution": "def solve(): return 1"}, "should return at least 2"),
    ],
)
def test_an_author_is_told_what_cannot_work(sandbox, keys, files, words):
    with pytest.raises(BrokenExercise, match=words):
        build(sandbox, exercise_files(case(**keys), **files))
