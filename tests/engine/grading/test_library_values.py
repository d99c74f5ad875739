"""Frames, tensors and figures through the real sandbox: inputs, checkers, tolerances and feedback."""

import json

import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.model.report import student_view
from tests.fixtures.exercises import case, exercise_files, verdicts

PANDAS = 'packages = ["pandas"]'
GIVEN = """import pandas as pd
df = pd.DataFrame({'kind': ['b', 'a', 'b', 'KIND'], 'mass': [1.5, 2.25, 4.0, 7.0]})
df['at'] = pd.date_range('2024-03-30', periods=4, tz='Europe/Paris')"""
TOTALS = "df.groupby('kind').agg(total=('mass', 'sum'), last=('at', 'max'))"


def solving(expression):
    return f"def solve(df): return {expression}"


@pytest.fixture(scope="module")
def totals(sandbox):
    cases = [
        case(name, "solve(df)", given=GIVEN.replace("KIND", kind), visible=name == "seen")
        for name, kind in (("seen", "c"), ("unseen", "secret"))
    ]
    mean = '"""That is the mean."""\n' + solving(TOTALS.replace("sum", "mean"))
    return build(sandbox, exercise_files(PANDAS, *cases, solution=solving(TOTALS), mistakes_mean=mean))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (".rename(columns={'total': 'sum'})", "'sum' has the right values, but should be named 'total'"),
        (".reset_index()", "`kind` is a column, but should be in the index"),
        (".reset_index(drop=True)", "The values are right, but the index is not"),
        ("[::-1]", "wrong order"),
        (".assign(total=lambda t: t.total * 100)", "In column `total`, every value is 100 times"),
        (".assign(total=[1, 9, 2])", None),
        (".head(1)", None),
    ],
)
def test_a_wrong_frame_is_explained_and_a_hidden_one_is_not(sandbox, totals, written, words):
    report = student_view(grade(sandbox, totals, solving(TOTALS + written).encode()))
    assert verdicts(report) == ["wrong", "wrong"]
    assert words in report.cases[0].cause if words else report.cases[0].cause is None
    assert "secret" not in json.dumps(report.as_json())


def test_wrong_cells_are_marked_and_a_known_mistake_is_recognised(sandbox, totals):
    means = TOTALS.replace("sum", "mean")
    first, second, other = (
        grade(sandbox, totals, solving(written).encode())
        for written in (means, means + "[['last', 'total']].convert_dtypes()", TOTALS.replace("sum", "max"))
    )
    assert (first.mistake, second.mistake, other.mistake) == ("mean", "mean", None)
    assert first.behaviour == second.behaviour != other.behaviour
    grid = student_view(first).cases[0].grid
    assert (grid.row_labels, grid.column_labels) == (["a", "b", "c"], ["total", "last"])
    assert [(c.returned, c.expected) for row in grid.cells for c in row if c.wrong] == [("2.75", "5.5")]


def test_right_values_in_the_wrong_container_are_named(judge):
    wanted = {"array": "df.mass.to_numpy()", "frame": "df[['mass']]", "other": "2 * df[['mass']]"}
    cases = [
        case(name, "solve(df)", given=GIVEN, returns=text, visible=True) for name, text in wanted.items()
    ]
    array, frame, other = (each.cause for each in judge(solving("df.mass"), PANDAS, *cases).cases)
    assert (".to_numpy()" in array, ".to_frame()" in frame, other) == (True, True, None)


def test_a_checker_gets_real_frames(judge):
    checker = (
        "def check(given, got, expected): return got.equals(given['df'].head(2)) or 'Not the first two.'"
    )
    tables = PANDAS, case(call="solve(df)", given=GIVEN, visible=True)
    for rows, verdict in ((2, "passed"), (3, "failed")):
        report = judge(solving(f"df[:{rows}]"), *tables, solution=solving("df.head(2)"), checker=checker)
        assert (report.verdict, report.cases[0].staff_note) == (verdict, None)


def test_float32_gets_a_wider_tolerance_unless_the_author_set_one(judge):
    expected = {"array": "np.ones(1, 'f4')", "scalar": "[np.float32(1)]", "double": "np.ones(1)"}
    cases = [case(name, returns=returns) for name, returns in expected.items()]
    own = case("own", returns=expected["array"]) + "compare = { rel = 1e-6 }\n"
    assert verdicts(judge("def solve(): return [1.00005]", *cases, own)) == [
        "passed",
        "passed",
        "wrong",
        "wrong",
    ]


def test_given_may_leave_a_tensor_that_needs_a_gradient(judge):
    pytest.importorskip("torch")
    given = "import torch; x = torch.tensor([1.0, 2.0], requires_grad=True)"
    source = "def solve(x):\n    (x * x).sum().backward()\n    return x.grad, x.sum()"
    assert (
        judge(source, 'packages = ["torch"]', case(call="solve(x)", given=given, returns="[2, 4], 3")).score
        == 1
    )


def test_figures_are_sketched_for_visible_cases_only(sandbox):
    def drawing(y, end="plt.gca()"):
        body = f"x = np.arange(n); plt.plot(x, {y}); return {end}"
        return f"import matplotlib.pyplot as plt, numpy as np\ndef solve(n): {body}"

    tables = (
        'packages = ["matplotlib"]',
        case("seen", "solve(50_000)", visible=True),
        case("unseen", "solve(9)"),
    )
    exercise = build(sandbox, exercise_files(*tables, solution=drawing("x % 2")))
    seen, unseen = student_view(grade(sandbox, exercise, drawing("x % 2 + 7 * (x == 8)").encode())).cases
    (returned,), (expected,) = (
        sketches[0].layers for sketches in (seen.figures.returned, seen.figures.expected)
    )
    assert [8, 7] in returned.rows
    assert len(expected.rows) < 1300
    assert (unseen.verdict, unseen.figures) == ("wrong", None)
    assert "not returned" in grade(sandbox, exercise, drawing("x % 2", "plt.show()").encode()).message
    given = case(call="solve(ax)", given="import matplotlib.pyplot as plt; ax = plt.gca()", returns="1")
    with pytest.raises(BrokenExercise, match="ax is not plain data"):
        build(sandbox, exercise_files(tables[0], given))


def test_a_known_mistake_in_a_figure_is_recognised_however_it_is_drawn(sandbox):
    def drawing(body):
        imports = "import IPython, matplotlib.pyplot as plt"  # matplotlib looks into the stand-in
        return f"{imports}\ndef solve(a, b):\n    {body}\n    return plt.gcf()"

    swapped = '"""The axes are swapped."""\n' + drawing("plt.scatter(b, a)")
    files = exercise_files(
        'packages = ["matplotlib"]',
        case(call="solve([1, 2], [5, 3])", visible=True),
        solution=drawing("plt.scatter(a, b)"),
        mistakes_swapped=swapped,
    )
    exercise = build(sandbox, files)
    bodies = ["plt.plot(b[::-1], a[::-1], 'ro')", "plt.scatter(a, a)", "plt.plot(a, b, 'x')"]
    reports = [grade(sandbox, exercise, drawing(body).encode()) for body in bodies]
    assert [(r.verdict, r.mistake) for r in reports] == [
        ("failed", "swapped"),
        ("failed", None),
        ("passed", None),
    ]
