"""Runs an exercise's cases and decides each one's verdict."""

from dataclasses import dataclass, replace
from typing import Any

from grader.grading.checker import Checker
from grader.grading.runner import Runner
from grader.judging import codec
from grader.judging.comparison import Difference, compare
from grader.judging.exercise import Case, Draw, Exercise
from grader.judging.report import CaseVerdict
from grader.judging.values import Unacceptable, first_opaque, reply_limit, too_large
from grader.sandbox.clock import WALL_FACTOR
from grader.sandbox.replies import GARBLED, Outcome

MAX_TIMEOUTS = 3
TOTAL_TIME_FACTOR = 10
_VERDICT_OF_STATUS: dict[str, CaseVerdict] = {
    "raised": "error",
    "crashed": "error",
    "timeout": "timeout",
    "blocked": "timeout",
    "memory": "memory",
    "unacceptable": "wrong",
}


@dataclass(frozen=True)
class CaseResult:
    """A case's first failing draw or, if it passed, its first draw."""

    case: Case
    verdict: CaseVerdict
    draw: int = 0
    outcome: Outcome | None = None
    difference: Difference | None = None
    checker_says: str | None = None
    staff_note: str | None = None


def run_cases(runner: Runner, exercise: Exercise) -> list[CaseResult]:
    """The results are in the exercise's order, but hidden inputs are sent only after every visible case."""
    largest = max(len(draw.expected or b"") for case in exercise.cases for draw in case.draws)
    announced_bytes = 1 << reply_limit(largest).bit_length()
    results: dict[str, CaseResult] = {}
    timeouts = 0
    with Checker(runner, exercise.checker) as checker:
        for case in sorted(exercise.cases, key=lambda case: not case.visible):
            if timeouts >= MAX_TIMEOUTS:
                results[case.name] = CaseResult(case, "skipped")
                continue
            results[case.name] = _run_case(runner, checker, case, announced_bytes)
            timeouts += results[case.name].verdict == "timeout"
    return [results[case.name] for case in exercise.cases]


def _out_of_time(runner: Runner) -> bool:
    spent = max(runner.cpu_seconds, runner.wall_seconds / WALL_FACTOR)
    return spent > TOTAL_TIME_FACTOR * runner.limits.cpu_seconds


def _run_case(runner: Runner, checker: Checker, case: Case, announced_bytes: int) -> CaseResult:
    passed: list[CaseResult] = []
    for number, draw in enumerate(case.draws):
        if _out_of_time(runner):
            return CaseResult(case, "skipped", number)
        max_bytes = reply_limit(len(draw.expected or b""))
        outcome = runner.call(case.call, draw.inputs, number, max_bytes, announced_bytes)
        result = _judge(CaseResult(case, "passed", number, outcome), outcome, draw, checker)
        if result.verdict != "passed":
            return result
        passed = passed or [result]
    return passed[0]


def _judge(passing: CaseResult, outcome: Outcome, draw: Draw, checker: Checker) -> CaseResult:
    case = passing.case
    if outcome.error and case.raises in outcome.error.classes:
        return passing
    if outcome.value is None:
        return replace(passing, verdict=_VERDICT_OF_STATUS[outcome.status])
    if outcome.value == draw.expected and not checker.is_used:
        return passing
    try:
        got = _checked_value(outcome.value, len(draw.expected or b""))
    except codec.Malformed:
        return replace(passing, verdict="error", outcome=replace(GARBLED, printed=outcome.printed))
    except Unacceptable as refusal:
        refused = Outcome("unacceptable", reason=str(refusal), printed=outcome.printed)
        return replace(passing, verdict="wrong", outcome=refused)
    if draw.expected is None:
        return replace(passing, verdict="wrong")
    want = codec.decode(draw.expected)
    if checker.is_used:
        if opaque := first_opaque(got):
            return replace(passing, verdict="wrong", difference=Difference("type", opaque, want))
        objection = checker.objection(codec.decode(draw.inputs), got, want)
        if objection is None:
            return passing
        return replace(passing, verdict="wrong", checker_says=objection.sentence, staff_note=objection.fault)
    difference = compare(got, want, case.compare)
    return passing if difference is None else replace(passing, verdict="wrong", difference=difference)


def _checked_value(data: bytes, expected_bytes: int) -> Any:
    if len(data) > reply_limit(expected_bytes):
        raise too_large()
    return codec.decode_untrusted(data, expected_bytes)
