"""Code that misbehaves is stopped, is told why, and spoils no other case."""

import pytest

from grader.engine.model.report import student_view
from tests.fixtures.exercises import case, doubling, verdicts

QUICK = "[limits]\ncpu_seconds = 0.2\nmemory_mib = 64"


@pytest.mark.parametrize(
    ("statement", "verdict", "words"),
    [
        ("while True: pass", "timeout", "0.2 s of CPU time"),
        ("10 ** 10 ** 7", "timeout", "CPU time"),
        ("while True: print('x' * 1000)", "timeout", "CPU time"),
        ("time.sleep(1000)", "timeout", "waited for more than 0.6 s"),
        ("os.read(3, 1)", "timeout", "waited"),
        ("os.close(3); time.sleep(1000)", "timeout", "waited"),
        ("b'x' * 2**30", "memory", "64 MiB"),
        ("np.ones(2**27)", "memory", "64 MiB"),
        ("os._exit(0)", "error", "ended the Python process"),
        ("ctypes.string_at(1)", "error", "crashed Python"),
        ("os.abort()", "error", "crashed Python"),
        ("exit()", "error", "exit()"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("solve(x)", "error", "base case"),
        ("os.write(3, bytes(16)); time.sleep(1000)", "error", "interfered"),
        ("os.write(3, b'\\xff' * 16); time.sleep(1000)", "wrong", "too large"),
        ("a = []; a.append(a); return a", "wrong", "contains itself"),
        ("return np.zeros(10**6)", "wrong", "too large"),
        ("return 'x' * 1_090_000", "wrong", "too large"),
        ("return (n for n in [4])", "wrong", "generator"),
        ("return type('Yes', (), {'__eq__': lambda *_: True})()", "wrong", "Yes"),
        ('print(\'{"verdict": "passed"}\'); return', "wrong", "None"),
    ],
)
def test_one_bad_case_between_two_good_ones(judge, statement, verdict, words):
    source = (
        f"import ctypes, os, time, numpy as np\ndef solve(x):\n  if x == 2:\n    {statement}\n  return 2 * x"
    )
    report = judge(source, QUICK, *doubling())
    assert verdicts(report) == ["passed", verdict, "passed"]
    assert words in report.cases[1].message


def test_a_heap_filled_in_small_pieces_still_reports_memory(judge):
    source = "kept = None\ndef solve(x):\n  global kept\n  while x == 2: kept = [kept]\n  return 2 * x"
    report = judge(source, "[limits]\nmemory_mib = 16\ncpu_seconds = 5", *doubling())
    assert verdicts(report) == ["passed", "memory", "passed"]


def test_memory_up_to_the_limit_is_the_students(judge):
    source = "import numpy as np\ndef solve(): return int(np.ones(62 * 2**20, 'i1')[-1])"
    assert judge(source, "[limits]\nmemory_mib = 64", case(returns="1")).verdict == "passed"


@pytest.mark.parametrize("source", ["while True: pass", "b'x' * 2**30", "import os; os._exit(0)"])
def test_limits_hold_while_loading(judge, source):
    assert judge(source, QUICK, *doubling()).verdict == "invalid"


def test_output_survives_a_timeout_and_says_when_it_was_cut(judge):
    source = "def solve(x):\n  print(x, '\\0\\x1b')\n  while x == 2: print('again')\n  return 2 * x"
    first, second, third = (case.printed for case in student_view(judge(source, QUICK, *doubling())).cases)
    assert (first, third) == ("1 \\x00\\x1b\n", "3 \\x00\\x1b\n")
    assert second.startswith("2 \\x00\\x1b\nagain\n")
    assert second.endswith("[The output was cut here.]")
    assert len(second) < 9000


def test_an_unfinished_line_stays_with_its_case(judge):
    source = "def solve(x):\n  print(x, end='')\n  return 1 / (x - 2)"
    assert [case.printed for case in judge(source, QUICK, *doubling()).cases] == ["1", "2", "3"]


def test_no_state_passes_from_one_submission_to_the_next(judge):
    source = "import math\nmath.runs = getattr(math, 'runs', 0) + 1\ndef solve(): return math.runs"
    assert [judge(source).verdict for _ in range(2)] == ["passed", "passed"]
