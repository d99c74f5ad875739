import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from tests.fixtures.exercises import case, exercise_files

RULES = """
[forbid]
loops = true
imports = ["statistics", "numpy.fft"]
names = ["numpy.linalg.solve", "np.abs", "numpy.polynomial", "sorted", ".dot", "@"]
"""


@pytest.fixture(scope="module")
def strict(sandbox):
    return build(sandbox, exercise_files(RULES, case(returns="1")))


def graded(sandbox, exercise, lines):
    """Through `globals`, the function may depend on any of the lines."""
    return grade(
        sandbox, exercise, f"import numpy as np\n{lines}\ndef solve(): return len([globals()])".encode()
    )


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("def f():\n    for x in []: pass", 3, "a for loop"),
        ("while False: pass", 2, "a while loop"),
        ("x = sum(n for n in [])", 2, "generator"),
        ("from statistics import mean", 2, "imports statistics"),
        ("from numpy import fft", 2, "imports numpy.fft"),
        ("def f(): return np.fft.fft", 2, "numpy.fft"),
        ("__import__('statistics')", 2, "imports statistics"),
        ("def f(): return np.linalg.solve", 2, "uses numpy.linalg.solve"),
        ("from numpy.linalg import solve as s", 2, "numpy.linalg.solve"),
        ("import numpy.linalg as la\nf = la.solve", 3, "numpy.linalg.solve"),
        ("a = np\nb, c = a.linalg, 1\nb.solve", 4, "numpy.linalg.solve"),
        ("getattr(np.linalg, 'solve')", 2, "numpy.linalg.solve"),
        ("from numpy import *\nabsolute(1)", 3, "np.abs"),
        ("from numpy.polynomial import Polynomial", 2, "numpy.polynomial"),
        ("def f(x): return sorted(x)", 2, "uses sorted"),
        ("def f(): sorted = 1\ndef g(x): return sorted(x)", 3, "uses sorted"),
        ("from numpy.linalg import *\nkept = solve", 3, "numpy.linalg.solve"),
        ("def f(x): return x.dot(x)", 2, "uses .dot"),
        ("def f(x): x @= x", 2, "@ operator"),
    ],
)
def test_a_breach_is_invalid_with_its_line(sandbox, strict, lines, line, words):
    report = graded(sandbox, strict, lines)
    assert (report.verdict, report.line) == ("invalid", line)
    assert words in report.message


@pytest.mark.parametrize(
    "lines",
    [
        "'for x in sorted(xs)'  # while np.linalg.solve",
        "from numpy.linalg import *\nf = lambda: solve()",
        "np.linalg.inv(np.eye(2)) + abs(-1)",
        "def sorted(x): return x\nsorted([])",
        "def f(sorted, dot): return sorted + dot",
        "if __name__ == '__main__':\n    for _ in sorted([]): np.linalg.solve",
    ],
)
def test_what_only_looks_like_a_breach_passes(sandbox, strict, lines):
    assert graded(sandbox, strict, lines).verdict == "passed"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("from collections import OrderedDict as D\nf = D.fromkeys", "invalid"),
        ("from fractions import Fraction\nFraction.from_float(0.5)", "invalid"),
        ("def f(x): return x.dot(x)", "invalid"),
        ("np.ndarray.dot", "invalid"),
        ("', '.join([])", "invalid"),
        ("dict.fromkeys([]), np.dot(1, 1), b''.join([])", "passed"),
        ("class V:\n    def dot(self): pass\nV().dot()", "passed"),
        ("def f(x): return x.T", "invalid"),
        ("def fit(self, x): self.mean = x.mean()", "invalid"),
        ("def scale(self, x): return (x - self.mean) / self.T", "passed"),
        ("def scale(stats, x): return x - stats.mean", "passed"),
    ],
)
def test_a_method_that_is_named_in_full(judge, lines, verdict):
    names = [
        "collections.OrderedDict.fromkeys",
        "fractions.Fraction.from_float",
        "np.ndarray.dot",
        "np.ndarray.mean",
        "np.ndarray.T",
        "str.join",
    ]
    source = f"import numpy as np\n{lines}\ndef solve(): return len([globals()])"
    assert judge(source, f"[forbid]\nnames = {names}", case(returns="1")).verdict == verdict


def test_the_reference_keeps_the_rules_and_a_rule_names_something(sandbox):
    with pytest.raises(BrokenExercise, match="The reference uses sorted on line 1"):
        build(sandbox, exercise_files(RULES, case(), solution="def solve(): return sorted([])"))
    with pytest.raises(BrokenExercise, match=r"nothing here is named numpy\.linalg\.slove"):
        build(sandbox, exercise_files(RULES.replace("solve", "slove"), case(returns="1")))


@pytest.mark.parametrize(("result", "verdict"), [("1", "passed"), ("len(rows)", "invalid")])
def test_rules_hold_for_a_top_level_statement_only_if_a_case_depends_on_it(sandbox, strict, result, verdict):
    source = f"def solve(): return {result}\nrows = []\nfor n in sorted([0]): rows.append(n)"
    assert grade(sandbox, strict, source.encode()).verdict == verdict
