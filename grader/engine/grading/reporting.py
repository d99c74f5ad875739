"""Writes the full report from the cases' results."""

import math
from collections.abc import Callable

from grader.engine.comparing.wording import describe
from grader.engine.grading import behaviour
from grader.engine.grading.cases import (
    MAX_TIMEOUTS,
    TOTAL_TIME_FACTOR,
    VERDICT_OF_STATUS,
    CaseResult,
    CaseResults,
)
from grader.engine.grading.explaining import explain, frames_of
from grader.engine.grading.mistakes import failures_of, recognise
from grader.engine.grading.teaching import diagnose, note_overflows, quote_warning
from grader.engine.model import codec
from grader.engine.model.exercise import BuiltExercise, Limits
from grader.engine.model.plurals import count
from grader.engine.model.rendering import printable, render
from grader.engine.model.report import CaseReport, Drawing, Report
from grader.engine.sandbox.replies import Outcome

_LONGEST_QUOTED_CALL = 60


def invalid_report(loading: Outcome, source: str, limits: Limits) -> Report:
    message = explain(loading, source, limits)
    if loading.status in ("timeout", "blocked", "memory"):
        message += " This was while it loaded: move work from the top level into your function."
    line = loading.error.line if loading.error else None
    report = Report(verdict="invalid", message=message, line=line, printed=loading.printed or None)
    report.behaviour = behaviour.of_loading(loading)
    return report


def graded_report(
    exercise: BuiltExercise,
    run: CaseResults,
    source: str,
    loading: Outcome,
    passes_alone: Callable[[CaseResult], bool],
) -> Report:
    cases = [_case_report(result, source, exercise.limits) for result in run.results]
    visible = [(result, case) for result, case in zip(run.results, cases, strict=True) if case.visible]
    note_overflows(visible)
    report = Report(verdict="passed", score=1.0, message="", cases=cases, printed=loading.printed or None)
    if run.curves and (plot := exercise.lesson.plot):
        report.plot = Drawing(xs=plot.xs, labels=plot.labels, expected=plot.expected, returned=run.curves)
    failed = [case for case in cases if case.verdict != "passed"]
    if not failed:
        report.message = "The case passed." if len(cases) == 1 else f"All {len(cases)} cases passed."
        return report
    failures = failures_of(run.results)
    mistake, report.behaviour = recognise(exercise, failures), behaviour.of_cases(exercise, failures)
    diagnose(visible, guess=mistake is None, passes_alone=passes_alone)
    earned = math.fsum(case.points for case in cases if case.verdict == "passed")
    report.verdict, report.score = "failed", earned and earned / math.fsum(case.points for case in cases)
    report.message = mistake.advice if mistake else _next_step(failed)
    report.mistake = mistake.name if mistake else None
    return report


def _next_step(failed: list[CaseReport]) -> str:
    """Students read this, so of a hidden case it may use only the name."""
    first = min(failed, key=lambda case: (case.verdict == "skipped", not case.visible))
    if first.visible:
        return f"Start with the case \u201c{first.name}\u201d. {first.cause or first.message}"
    return (
        f"{count(len(failed), 'hidden case')} did not pass. "
        f"Think about what \u201c{first.name}\u201d might ask of your code."
    )


def call_report(call: str, outcome: Outcome, source: str, limits: Limits) -> Report:
    """For a call that the student typed. Nothing is expected of it, so "passed" means that it returned."""
    case = CaseReport(name="Your call", visible=True, verdict="passed", points=0, call=printable(call))
    case.printed = outcome.printed
    if outcome.value is None:
        case.verdict = VERDICT_OF_STATUS[outcome.status]
        in_call = outcome.error and not outcome.error.frames
        _explain_into(case, outcome, source, limits, "Your call" if in_call else "Your code")
        return Report(verdict="failed", message=case.message, cases=[case])
    case.returned = render(codec.decode(outcome.value))
    case.note = quote_warning(outcome.warnings[0]) if outcome.warnings else None
    return Report(verdict="passed", message="Your call returned. Its result is not checked.", cases=[case])


def _explain_into(case: CaseReport, outcome: Outcome, source: str, limits: Limits, subject: str) -> None:
    case.message = explain(outcome, source, limits, subject)
    case.line = outcome.error.line if outcome.error else None
    case.traceback = frames_of(outcome, source) or None


def _case_report(result: CaseResult, source: str, limits: Limits) -> CaseReport:
    case, outcome, passed = result.case, result.outcome, result.verdict == "passed"
    report = CaseReport(name=case.name, visible=case.visible, verdict=result.verdict, points=case.points)
    if passed and not case.visible:
        return report
    draw = case.draws[result.draw]
    want = codec.decode(draw.expected) if draw.expected else None
    report.call = case.call
    report.inputs = {name: render(value) for name, value in codec.decode(draw.inputs).items()}
    report.expected = f"raises {case.raises}" if draw.expected is None else render(want)
    if outcome is None:
        report.message = (
            f"Not run: grading stops after {MAX_TIMEOUTS} timeouts, "
            f"or {TOTAL_TIME_FACTOR * limits.cpu_seconds:g} s in all."
        )
        return report
    report.printed = outcome.printed
    if outcome.value is not None:
        got = codec.decode(outcome.value)
        report.returned = render(got)
        report.message = "" if passed else _why_wrong(result, got, want)
    elif passed:
        report.returned = report.expected
    else:
        _explain_into(report, outcome, source, limits, "Your code")
    if not passed:
        report.hint, report.staff_note = case.hint, result.staff_note
    return report


def _why_wrong(result: CaseResult, got: object, want: object) -> str:
    call = result.case.call
    subject = call if len(call) <= _LONGEST_QUOTED_CALL and not {";", "\n"} & set(call) else "The call"
    if result.difference:
        return f"{subject} {describe(result.difference, got, want)}"
    if result.checker_says:
        return result.checker_says
    return f"{subject} returned {render(got, 60)}, but should raise {result.case.raises}."
