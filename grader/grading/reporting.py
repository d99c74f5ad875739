"""Writes the full report from the cases' results."""

import math

from grader.grading.cases import MAX_TIMEOUTS, TOTAL_TIME_FACTOR, CaseResult
from grader.grading.explaining import explain, frames_of
from grader.grading.mistakes import failures_of, recognise
from grader.judging import codec
from grader.judging.exercise import Exercise, Limits
from grader.judging.rendering import render
from grader.judging.report import CaseReport, Report
from grader.judging.wording import count, describe
from grader.sandbox.replies import Outcome

_LONGEST_QUOTED_CALL = 60


def invalid_report(loading: Outcome, source: str, limits: Limits) -> Report:
    message = explain(loading, source, limits)
    if loading.status in ("timeout", "blocked", "memory"):
        message += " This was while it loaded: move work from the top level into your function."
    line = loading.error.line if loading.error else None
    return Report(verdict="invalid", message=message, line=line, printed=loading.printed or None)


def graded_report(exercise: Exercise, results: list[CaseResult], source: str, loading: Outcome) -> Report:
    cases = [_case_report(result, source, exercise.limits) for result in results]
    failed = [case for case in cases if case.verdict != "passed"]
    printed = loading.printed or None
    if not failed:
        message = "The case passed." if len(cases) == 1 else f"All {len(cases)} cases passed."
        return Report(verdict="passed", score=1.0, message=message, cases=cases, printed=printed)
    earned = math.fsum(case.points for case in cases if case.verdict == "passed")
    mistake = recognise(exercise, failures_of(results))
    return Report(
        verdict="failed",
        score=earned / math.fsum(case.points for case in cases),
        message=mistake.advice if mistake else _next_step(failed),
        mistake=mistake.name if mistake else None,
        cases=cases,
        printed=printed,
    )


def _next_step(failed: list[CaseReport]) -> str:
    """Students read this, so of a hidden case it may use only the name."""
    first = min(failed, key=lambda case: (case.verdict == "skipped", not case.visible))
    if first.visible:
        return f"Start with the case \u201c{first.name}\u201d. {first.message}"
    return (
        f"{count(len(failed), 'hidden case')} did not pass. "
        f"Think about what \u201c{first.name}\u201d might ask of your code."
    )


def _case_report(result: CaseResult, source: str, limits: Limits) -> CaseReport:
    case, outcome, passed = result.case, result.outcome, result.verdict == "passed"
    report = CaseReport(name=case.name, visible=case.visible, verdict=result.verdict, points=case.points)
    if passed and not case.visible:
        return report
    draw = case.draws[result.draw]
    want = codec.decode(draw.expected) if draw.expected else None
    report.call = case.call
    report.inputs = {name: render(value) for name, value in codec.decode(draw.inputs).items()}
    report.expected = f"raises {case.raises}" if case.raises else render(want)
    if outcome is None:
        report.message = (
            f"Not run: grading stops after {MAX_TIMEOUTS} timeouts, "
            f"or {TOTAL_TIME_FACTOR * limits.cpu_seconds:g} s in all."
        )
        return report
    report.printed = outcome.printed
    if outcome.value is not None:
        got = want if outcome.value == draw.expected else codec.decode(outcome.value)
        report.returned = report.expected if outcome.value == draw.expected else render(got)
        report.message = "" if passed else _why_wrong(result, got, want)
    elif passed:
        report.returned = report.expected
    else:
        report.message = explain(outcome, source, limits)
        report.line = outcome.error.line if outcome.error else None
        report.traceback = frames_of(outcome, source) or None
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
