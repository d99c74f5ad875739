"""Runs an exercise's cases and decides each one's verdict."""

from dataclasses import dataclass, replace

from grader.engine.comparing.comparison import Difference, compare
from grader.engine.comparing.plotting import Series
from grader.engine.grading.checker import Checker
from grader.engine.grading.drawing import draw_plot
from grader.engine.grading.runner import Runner
from grader.engine.model import codec
from grader.engine.model.exercise import BuiltExercise, Case
from grader.engine.model.report import CaseVerdict
from grader.engine.model.values import first_opaque, reply_limit
from grader.engine.sandbox.clock import WALL_FACTOR
from grader.engine.sandbox.replies import Outcome, opened

MAX_TIMEOUTS = 3
TOTAL_TIME_FACTOR = 10
VERDICT_OF_STATUS: dict[str, CaseVerdict] = {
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


@dataclass(frozen=True)
class CaseResults:
    results: list[CaseResult]  # in the exercise's order
    curves: tuple[Series, ...] | None


def run_cases(runner: Runner, exercise: BuiltExercise, until_failure: bool = False) -> CaseResults:
    """All that a student will see, the plot included, is finished before any hidden input is sent."""
    announced_bytes = _announced_bytes(exercise)
    results: dict[str, CaseResult] = {}
    timeouts, failed = 0, False

    def run_those(visible: bool) -> None:
        nonlocal timeouts, failed
        for case in exercise.cases:
            if case.visible is not visible:
                continue
            skip = timeouts >= MAX_TIMEOUTS or (failed and until_failure)
            result = (
                CaseResult(case, "skipped") if skip else _run_case(runner, checker, case, announced_bytes)
            )
            results[case.name] = result
            timeouts += result.verdict == "timeout"
            failed |= result.verdict != "passed"

    with Checker(runner, exercise.checker) as checker:
        run_those(visible=True)
        plot = exercise.lesson.plot
        curves = draw_plot(runner, plot) if plot and not timeouts else None
        run_those(visible=False)
    return CaseResults([results[case.name] for case in exercise.cases], curves)


def passes_alone(runner: Runner, exercise: BuiltExercise, failed: CaseResult) -> bool:
    """Run the failing draw again, as the first call in a fresh child."""
    runner.close()
    with Checker(runner, exercise.checker) as checker:
        return (
            _run_draw(runner, checker, failed.case, failed.draw, _announced_bytes(exercise)).verdict
            == "passed"
        )


def _announced_bytes(exercise: BuiltExercise) -> int:
    largest = max((len(draw.expected or b"") for case in exercise.cases for draw in case.draws), default=0)
    return 1 << reply_limit(largest).bit_length()


def _out_of_time(runner: Runner) -> bool:
    spent = max(runner.cpu_seconds, runner.wall_seconds / WALL_FACTOR)
    return spent > TOTAL_TIME_FACTOR * runner.limits.cpu_seconds


def _run_case(runner: Runner, checker: Checker, case: Case, announced_bytes: int) -> CaseResult:
    passed: list[CaseResult] = []
    for number in range(len(case.draws)):
        if _out_of_time(runner):
            return CaseResult(case, "skipped", number)
        result = _run_draw(runner, checker, case, number, announced_bytes)
        if result.verdict != "passed":
            return result
        passed = passed or [result]
    return passed[0]


def _run_draw(runner: Runner, checker: Checker, case: Case, number: int, announced_bytes: int) -> CaseResult:
    draw = case.draws[number]
    outcome = runner.call(
        case.call, draw.inputs, number, reply_limit(len(draw.expected or b"")), announced_bytes
    )
    passing = CaseResult(case, "passed", number, outcome)
    if outcome.error and case.raises in outcome.error.classes:
        return passing
    if outcome.value is not None and outcome.value == draw.expected and not checker.is_used:
        return passing
    outcome, got = opened(outcome, len(draw.expected or b""))
    if outcome.value is None:
        return replace(passing, verdict=VERDICT_OF_STATUS[outcome.status], outcome=outcome)
    if draw.expected is None:
        return replace(passing, verdict="wrong")
    want = codec.decode(draw.expected)
    if checker.is_used:
        if opaque := first_opaque(got):
            return replace(passing, verdict="wrong", difference=Difference("type", opaque, want))
        objection = checker.objection(draw, got, want)
        if objection is None:
            return passing
        return replace(passing, verdict="wrong", checker_says=objection.sentence, staff_note=objection.fault)
    difference = compare(got, want, case.compare)
    return passing if difference is None else replace(passing, verdict="wrong", difference=difference)
