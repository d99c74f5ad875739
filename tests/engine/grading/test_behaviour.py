import pytest

from grader.engine.building.build import build
from grader.engine.grading.grade import grade
from grader.engine.model.report import student_view
from tests.fixtures.exercises import doubling, exercise_files

NESTED_ARRAYS = """
value = 0
for _ in range(40):
    outer = np.empty((1,) * 32, object)
    outer[(0,) * 32] = value
    value = outer
"""
# Those in a row behave alike, and no two rows do.
ALIKE = [
    ["[x, 0.3]", "(x + 0.0, 0.1 + 0.2)", "np.array([x, 0.3], np.float32)", "print(x) or [x, 0.3]"],
    ["[x, 0.30001]"],
    ["[0, 1]", "[1e-17, 0.9999999999]", "[-0.0, 1]"],
    ["[False, True]"],
    ["{'a': 1, 'b': {2, 10}}", "{'b': {10, 2}, 'a': 1.0}"],
    ["10**5000"],
    ["10**5000 + 1"],
    ["float('nan')", "np.nan"],
    ["'\\ud800\\0'"],
    ["[0] * 500 + [1] + [0] * 500"],
    ["[0] * 500 + [2] + [0] * 500"],
    ["np.zeros(10_000)"],
    ["np.ones(10_000)"],
    ["np.empty((10**9, 0))"],
    ["value"],
    ["x / 0", "(\n\n1 // 0)"],
    ["[][x]"],
    ["2 * x if x < 3 else 0"],
    ["2 * x if x < 3 else 1"],
]


@pytest.fixture(scope="module")
def report_on(sandbox):
    exercise = build(sandbox, exercise_files(*doubling(visible=False)))
    return lambda source: grade(sandbox, exercise, source.encode())


def test_code_has_one_digest_for_each_way_to_go_wrong(report_on):
    prelude = f"import numpy as np{NESTED_ARRAYS}def solve(x): return "
    rows = [[report_on(prelude + body) for body in row] for row in ALIKE]
    assert {report.verdict for row in rows for report in row} == {"failed"}
    digests = [{report.behaviour for report in row} for row in rows]
    assert [len(row) for row in digests] == [1] * len(ALIKE)
    assert len(set().union(*digests)) == len(ALIKE)


def test_code_that_cannot_run_is_told_apart_by_the_cause_and_not_the_line(report_on):
    sources = "def solve(:", "\n\ndef solve(x) return", "def solv(x): pass", "import absent"
    first, second, *others = [report_on(source).behaviour for source in sources]
    assert first == second
    assert len({first, *others}) == 3


def test_students_never_get_the_digest(report_on):
    report = report_on("def solve(x): return 0")
    assert report.behaviour
    assert student_view(report).behaviour is None
    assert "behaviour" not in report.as_json()
