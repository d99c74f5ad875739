"""Runs an exercise's cases: in which order, and in which child."""

from dataclasses import dataclass

from grader.engine.comparing.plotting import Series
from grader.engine.grading.checker import Checker
from grader.engine.grading.drawing import draw_plot
from grader.engine.grading.judging import CaseResult, Judge
from grader.engine.grading.rationing import ration
from grader.engine.grading.runner import Runner
from grader.engine.model.exercise import BuiltExercise, Case
from grader.engine.model.lesson import Plot
from grader.engine.model.report import CaseVerdict


@dataclass(frozen=True)
class CaseResults:
    results: list[CaseResult]  # in the exercise's order
    curves: tuple[Series, ...] | None


def run_cases(runner: Runner, exercise: BuiltExercise, keep_all: bool = False) -> CaseResults:
    """Code that passes runs once, in one child: the visible cases, the plot, then the hidden cases."""
    visible, hidden = _split(exercise)
    plot, curves = exercise.lesson.plot, None
    with Checker(runner, exercise.checker) as checker:
        run = _Run(runner, Judge(runner, checker, exercise, keep_all))
        in_limits = run.until_overrun(visible)
        if in_limits and plot:
            curves = run.draw(plot, hidden)
        if in_limits and run.until_overrun(visible + hidden):
            results = [run.results[case.name] for case in exercise.cases]
        else:
            run.forget_hidden()
            results = ration(exercise, run.attempt, runner.step_seconds, runner.load_seconds)
    return CaseResults(results, curves)


def passes_all(runner: Runner, exercise: BuiltExercise) -> bool:
    """Stops at the first case that fails."""
    visible, hidden = _split(exercise)
    with Checker(runner, exercise.checker) as checker:
        judge = Judge(runner, checker, exercise)
        return all(judge.run_case(case).verdict == "passed" for case in visible + hidden)


def passes_alone(runner: Runner, exercise: BuiltExercise, failed: CaseResult) -> bool:
    """Run the failing draw again, as the first call in a fresh child."""
    runner.close()
    with Checker(runner, exercise.checker) as checker:
        return Judge(runner, checker, exercise).run_draw(failed.case, failed.draw).verdict == "passed"


def _split(exercise: BuiltExercise) -> tuple[list[Case], list[Case]]:
    return [case for case in exercise.cases if case.visible], [c for c in exercise.cases if not c.visible]


class _Run:
    def __init__(self, runner: Runner, judge: Judge) -> None:
        self._runner, self._judge = runner, judge
        self.results: dict[str, CaseResult] = {}  # each as it would be under the full limit
        self._hidden_verdict: CaseVerdict | None = None  # of the hidden cases that this child has seen

    def until_overrun(self, cases: list[Case]) -> bool:
        """False if one ran out of time or memory."""
        return not any(self.attempt(case, self._runner.step_seconds).overran for case in cases)

    def attempt(self, case: Case, seconds: float) -> CaseResult:
        """A case that has its result is not run again, but is held to `seconds` all the same."""
        is_final = seconds >= self._runner.step_seconds
        if known := self.results.get(case.name):
            return known if is_final or known.seconds <= seconds else CaseResult(case, "timeout")
        result = self._run(case, seconds)
        if is_final or result.verdict != "timeout":
            self.results[case.name] = result
        return result

    def forget_hidden(self) -> None:
        """A case's time decides whether it is skipped, so a child could spell out an input by dawdling."""
        self.results = {
            name: result for name, result in self.results.items() if result.case.visible or result.overran
        }

    def draw(self, plot: Plot, hidden: list[Case]) -> tuple[Series, ...] | None:
        """What the plot's call leaves behind must cost no point, and a child of its own costs time.

        So code that has passed so far draws in its one child, and starts again if a hidden case then fails.
        """
        runner = self._runner
        if hidden and any(result.verdict != "passed" for result in self.results.values()):
            with Runner(runner.sandbox, runner.code, runner.names, runner.limits) as apart:
                return draw_plot(apart, plot)
        curves = draw_plot(runner, plot)
        if not all(self.attempt(case, runner.step_seconds).verdict == "passed" for case in hidden):
            self.results.clear()
            self._leave_child()
        return curves

    def _run(self, case: Case, seconds: float) -> CaseResult:
        if case.visible and self._hidden_verdict:  # The student would see what the child has kept.
            self._leave_child()
        result = self._judge.run_case(case, seconds)
        if not case.visible:
            # A child that gave one verdict after another could spell out an input with them.
            if self._hidden_verdict not in (None, result.verdict) or not self._runner.is_loaded:
                self._leave_child()
            else:
                self._hidden_verdict = result.verdict
        return result

    def _leave_child(self) -> None:
        self._runner.close()
        self._hidden_verdict = None
