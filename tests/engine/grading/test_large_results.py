"""A result far larger than the expected one is judged and explained without being decoded or kept."""

import pytest

from grader.engine.building.build import build
from grader.engine.grading.cases import run_cases
from grader.engine.grading.grade import try_out
from grader.engine.grading.runner import Runner
from grader.engine.model.values import MAX_DEPTH
from tests.fixtures.exercises import case, exercise_files

ONE = case(returns="1", visible=True)


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("[[]] * 50_000", "a list of shape (50000, 0)"),
        ("[[0] * 100] * 100", "a list of shape (100, 100)"),
        ("np.ones((300, 300))", "an array of shape (300, 300)"),
        ("set(range(5000))", "a set"),
    ],
)
def test_it_is_described_and_not_kept(sandbox, judge, value, kind):
    source = f"import numpy as np\ndef solve(): return {value}"
    shown = judge(source, ONE).cases[0]
    assert f"returned {kind}" in shown.message
    assert shown.message.endswith("which is far too large. It should return a number (1).")
    assert "(cut" in shown.returned
    exercise = build(sandbox, exercise_files(ONE))
    with Runner(sandbox, source, exercise.names, exercise.limits) as runner:
        (result,) = run_cases(runner, exercise).results
    assert (result.verdict, result.outcome.value, result.difference) == ("wrong", None, None)


@pytest.mark.parametrize(
    "value",
    [
        "np.ones((3000, 1)).tolist()",
        "list(np.ones((3000, 1)))",
        "[(1 + 0j,)] * 3000",
        "[np.array([1 + 0j], object)] * 3000",
    ],
)
@pytest.mark.parametrize("expected", ["np.ones((3000, 1), 'i1')", "[[1]] * 3000"])
def test_a_right_result_passes_in_its_bulkiest_forms(judge, expected, value):
    assert judge(f"import numpy as np\ndef solve(): return {value}", case(returns=expected)).score == 1


def test_a_right_result_passes_at_the_greatest_depth(judge):
    nested = f"__import__('functools').reduce(lambda inner, _: [inner, []], range({MAX_DEPTH - 1}), [{{}}])"
    assert judge(f"def solve(): return {nested.format(1.0)}", case(returns=nested.format(1))).score == 1


def test_a_bulky_result_of_the_right_shape_is_told_where_it_differs(judge):
    source = "import numpy as np\ndef solve(): return np.full(10_000, 2, complex)"
    message = judge(source, case(returns="[1] * 10_000", visible=True)).cases[0].message
    assert "at [0]" in message


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[[]] * 5000", ""),
        ("[[]] * 5001", "It is odd."),
        ("[[]] * 4999 + [len]", "The result holds an object of type builtin_function_or_method."),
    ],
)
def test_a_checker_still_decides(judge, value, message):
    checker = "def check(given, got, expected): return len(got) % 2 == 0 or 'It is odd.'"
    shown = judge(f"def solve(): return {value}", case(returns="[]", visible=True), checker=checker).cases[0]
    assert (shown.verdict, shown.message) == ("wrong" if message else "passed", message)
    assert shown.returned.startswith("[[], []")


@pytest.mark.parametrize("value", ["[[0.5] * 100] * 100", "np.ones((200, 200))"])
def test_a_mistake_that_returns_one_is_still_recognised(judge, value):
    source = f"import numpy as np\ndef solve(): return {value}"
    assert judge(source, ONE, mistakes_wide=f'"""Broadcast."""\n{source}').mistake == "wide"


def test_a_typed_call_shows_its_start(sandbox):
    report = try_out(sandbox, build(sandbox, exercise_files(ONE)), b"", "list(range(50_000))")
    assert report.verdict == "passed"
    assert report.cases[0].returned.startswith("[0, 1, 2, ")
