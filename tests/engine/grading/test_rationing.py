"""Which cases get their time, when code is slow or loops."""

import random
from collections import Counter

import pytest

from grader.engine.grading.judging import CaseResult
from grader.engine.grading.rationing import ration
from grader.engine.model.exercise import BuiltExercise, Case, Draw, Limits, Tolerance
from grader.engine.model.report import Report, student_view
from tests.fixtures.exercises import case, doubling, verdicts

SHORT = "[limits]\ncpu_seconds = 0.1\nmemory_mib = 32"
WORK = """
from time import process_time
def work(seconds):
    end = process_time() + seconds
    while process_time() < end: pass
"""
LOOP = 99


def rationed(seconds_of_call, load_seconds=0.0):
    """Each call's verdict under a limit of 1 s, and the time used, given how long each call takes."""
    draws = (Draw(inputs=b"", withheld=b"", expected=b""),)
    same = {"draws": draws, "raises": None, "visible": False, "points": 1, "hint": None}
    cases = [Case(name=call, call=call, compare=Tolerance(), **same) for call in seconds_of_call]
    exercise = BuiltExercise(
        title="", statement="", starter="", names=("f", "g"), limits=Limits(), cases=cases, checker=None
    )
    used = []

    def attempt(case, seconds):
        needed = seconds_of_call[case.call]
        used.append(needed if needed <= seconds else seconds + load_seconds)
        return CaseResult(case, "passed" if needed <= seconds else "timeout")

    results = ration(exercise, attempt, 1, load_seconds)
    return {result.case.name: result.verdict for result in results}, sum(used)


@pytest.mark.parametrize("load_seconds", [0, 0.5])
def test_a_loop_on_every_case_is_given_a_few_times_the_limit(load_seconds):
    found, used = rationed({f"f({n})": LOOP for n in range(200)}, load_seconds)
    assert Counter(found.values()) == {"timeout": 4, "skipped": 196}
    assert used < 9


@pytest.mark.parametrize(
    "calls",
    [
        {f"f({n})": LOOP if n > 5 else 0.9 for n in range(200)},
        {f"f({n})": LOOP if n < 195 else 0.9 for n in range(200)},
        {f"f({n})": LOOP if n % 2 else 0.9 for n in range(200)},
        {f"f({n})": 0.001 if n == 77 else LOOP for n in range(200)},
        {f"f({n})": LOOP for n in range(200)} | {f"g({n})": 0.9 for n in range(200)},
        {f"f().fit({n})": LOOP for n in range(20)} | {f"f().get({n})": 0.9 for n in range(20)},
    ],
)
def test_calls_within_the_limit_pass_among_loops(calls):
    found, _ = rationed(calls)
    assert {found[call] for call in calls if calls[call] < 1} == {"passed"}


def test_the_order_of_the_cases_changes_no_verdict():
    chance = random.Random(0)
    for _ in range(50):
        calls = [(f"{chance.choice('fg')}({n})", chance.choice([0, 0.9, *[LOOP] * 5])) for n in range(30)]
        assert rationed(dict(calls))[0] == rationed(dict(chance.sample(calls, 30)))[0]


def test_slow_code_within_the_limit_runs_each_draw_once_however_many_there_are(judge):
    source = f"{WORK}calls = []\ndef solve(n):\n    work(0.02)\n    calls.append(n)\n    return len(calls)"
    cases = [case(f"case {n}", f"solve({n})", returns=str(n)) for n in range(1, 56)]
    assert judge(source, SHORT, *cases).verdict == "passed"


@pytest.mark.parametrize("step", [1, -1])
def test_a_loop_in_one_function_costs_a_slow_one_nothing(judge, step):
    source = f"{WORK}def solve(n):\n    while True: pass\ndef slow(n): return work(0.03) or n"
    slow = [case(f"slow {n}", f"slow({n})", returns=str(n), visible=n == 1) for n in range(3)]
    report = judge(source, SHORT, *[*doubling(count=7), *slow][::step])
    looping = ["timeout", "timeout", "skipped", "skipped", "timeout", "skipped", "timeout"]
    assert verdicts(report)[::step] == looping + ["passed"] * 3
    assert "ran out of time on 4 cases" in report.message
    assert "skipped 3 other cases" in report.message


def test_slow_right_cases_are_found_between_those_that_loop(judge):
    source = f"{WORK}def solve(n):\n    while n in (10, 11, 15, 16): pass\n    return work(0.03) or n"
    report = judge(source, SHORT, *(case(f"n{n}", f"solve({n})", returns=str(n)) for n in range(10, 17)))
    assert verdicts(report)[2:5] == ["passed"] * 3


def test_a_loop_that_fills_the_memory_is_rationed_too(judge):
    source = f"{WORK}def solve(n): return work(0.04), b'x' * 2**30"
    assert Counter(verdicts(judge(source, SHORT, *doubling(count=12)))) == {"memory": 4, "skipped": 8}


def test_no_visible_case_follows_a_hidden_one_in_a_child(judge):
    source = "seen = []\ndef solve(x):\n    while x == 1: pass\n    seen.append(x)\n    return seen"
    cases = [case(f"case {n}", f"solve({n})", returns="0", visible=n % 2 == 1) for n in range(1, 8)]
    shown = [case.returned for case in judge(source, SHORT, *cases).cases if case.visible]
    assert shown == [None, "[3]", "[5]", "[7]"]


@pytest.mark.parametrize(("body", "cause"), [("while True: pass", "time"), ("b'x' * 2**30", "memory")])
def test_a_student_is_told_of_a_limit_on_a_hidden_case_even_beside_other_advice(judge, body, cause):
    source = f"def solve(x):\n    if x == 2:\n        {body}\n    return 0"
    report = judge(source, SHORT, *doubling(count=1), case("secret", "solve(2)", returns="4"))
    shown = student_view(Report.model_validate(report.as_json()))
    assert shown.message.startswith("Start with the case")
    assert f"ran out of {cause} on 1 case" in shown.message
    assert shown.cases[1].message == f"Your code ran out of {cause} on this case."
