"""A part has its own subtotal, rules and limits, and what goes wrong in it stays there."""

import pytest

from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.hand_in.files import HandIn
from grader.engine.model.report import Report, student_view
from tests.fixtures.exercises import case, exercise_files, verdicts

RULE = """
[parts.fast]
title = "Fast"
forbid = { loops = true, imports = ["statistics"], names = ["numpy.sort"] }
"""
SLOW = "import numpy as np\ndef slow():\n    for _ in [1]: return 1\n"
CASES = (
    case("slow", "slow()", returns="1", part="slow", visible=True, points=3),
    case("fast", "fast(x)", given="x = 1", returns="1", part="fast"),
)
NET = "class A:\n    def f(self): return slow()\n    def g(self): return 1\n"


@pytest.fixture(scope="module")
def homework(sandbox):
    return build(sandbox, exercise_files(RULE, *CASES))


@pytest.mark.parametrize(
    "lines",
    [
        "def fast(x): return slow()",
        "other = slow\nfast = lambda x: other()",
        "TABLE = {}\nTABLE[1] = slow\ndef fast(x): return TABLE[x]()",
        "def fast(x): return slow()\nold = fast\ndef fast(x): return old(x)",
        NET + "def fast(x): return A().f()",
        NET + "class B(A):\n    def f(self): return super().f()\ndef fast(x): return B().f()",
        "class A:\n    def __call__(self, x): return slow()\nfast = A()",
        "class A: pass\nA.f = lambda self: slow()\ndef fast(x): return A().f()",
        "from statistics import mean as m\ndef fast(x): return m([x])",
        "from numpy import *\ndef fast(x): return sort([x])[0]",
        "order = np.sort\ndef fast(x): return order([x])[0]",
    ],
)
def test_a_rule_holds_for_what_its_part_reaches(sandbox, homework, lines):
    report = student_view(grade(sandbox, homework, (SLOW + lines).encode()))
    assert (verdicts(report), report.score) == (["passed", "error"], 0.75)
    assert "Fast: Your code" in report.message
    assert "This part asks you to do without it." in report.message
    assert [(part.title, part.earned, part.points) for part in report.parts] == [
        ("slow", 3, 3),
        ("Fast", 0, 1),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        "def fast(slow): return slow",
        "def fast(x): return slow()\ndef fast(x): return 1",
        "import statistics\nfrom numpy import sort, sum\ndef fast(x): return sum([x])",
        "def fast(x): return x\nx = [n for n in [1]]\nfor n in x: np.random.seed(fast(n))",
        NET + "def fast(x): return A().g()",
        NET + "class B(A):\n    def f(self): return 1\ndef fast(x): return B().f()",
    ],
)
def test_a_rule_spares_what_its_part_does_not_reach(sandbox, homework, lines):
    assert grade(sandbox, homework, (SLOW + lines).encode()).verdict == "passed"


@pytest.mark.parametrize(
    "start", ["from lib.a import slow as f", "from lib import a\nf = a.slow", "from lib.a import *\nf = slow"]
)
def test_a_rule_follows_imports(sandbox, start):
    call = case("fast", "from b import fast; fast()", returns="1", part="fast")
    exercise = build(sandbox, exercise_files('files = ["lib/a.py", "b.py"]', RULE, call))
    report = grade(
        sandbox, exercise, HandIn({"lib/a.py": SLOW.encode(), "b.py": f"{start}\nfast = f".encode()})
    )
    assert (report.verdict, report.path, report.line) == ("invalid", "lib/a.py", 3)


def test_limits_are_a_parts_own(judge):
    tables = """
[limits]
cpu_seconds = 0.1
memory_mib = 64
[parts.large]
limits = { cpu_seconds = 2, memory_mib = 256 }
[parts.small]
limits = { memory_mib = 16 }
"""
    source = """
from time import process_time
scratch = bytearray(30 * 2**20)
def use(seconds, mib):
    end = process_time() + seconds
    while process_time() < end: pass
    return len(bytes(mib * 2**20)) * 0
"""
    uses = [
        ("large", 0.2, 150),
        (None, 0, 150),
        (None, 0.2, 0),
        ("small", 0, 24),
        ("small", 0, 8),
        (None, 0, 24),
    ]
    cases = [
        case(f"{n}", f"use({s}, {mib})", returns="0", part=part) for n, (part, s, mib) in enumerate(uses)
    ]
    report = judge(source, tables, *cases)
    assert verdicts(report) == ["passed", "memory", "timeout", "memory", "passed", "passed"]
    assert "may use 16 MiB" in report.message


def test_a_loop_in_one_part_uses_up_no_other_parts_time(judge):
    cases = [case(f"{n}", f"solve({n})", returns="1", part="ab"[n > 6]) for n in range(10)]
    source = "def solve(n):\n    while n < 9: pass\n    return 1"
    found = verdicts(judge(source, "[limits]\ncpu_seconds = 0.05", *cases))
    assert (found[:7].count("skipped"), found[7:]) == (3, ["timeout", "timeout", "passed"])


def test_a_known_mistake_is_found_while_another_part_is_not_written(judge):
    cases = [case(name, f"{name}(2)", part=name, visible=True) for name in "fg"]
    files = {
        "solution": "def f(x): return x * 3\ndef g(x): return x",
        "mistakes_sum": '"Multiply."\ndef f(x): return x + 3',
    }
    report = judge("def f(x): return 3 + x", *cases, **files)
    assert (report.mistake, report.message) == ("sum", "Multiply. g: Your code does not define g.")


def test_a_part_needs_a_case_and_the_reference_keeps_its_rule(sandbox):
    with pytest.raises(BrokenExercise, match=r"No case is in the part fats\. Is fast meant"):
        build(sandbox, exercise_files("[parts.fats]", *CASES))
    with pytest.raises(BrokenExercise, match="has a for loop on line 3"):
        build(sandbox, exercise_files(RULE, *CASES, solution=SLOW + "def fast(x): return slow()"))


def test_a_report_from_before_partial_credit_earns_all_or_nothing():
    cases = [{"name": name, "visible": False, "verdict": name, "points": 2} for name in ("passed", "wrong")]
    report = Report.model_validate({"verdict": "failed", "message": "", "cases": cases})
    assert [case.earned for case in student_view(report).cases] == [2, 0]
