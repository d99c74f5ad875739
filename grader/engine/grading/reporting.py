"""Writes the full report from the cases' results."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from grader.engine.comparing.sketching import figures_of
from grader.engine.comparing.wording import describe
from grader.engine.grading import behaviour
from grader.engine.grading.cases import CaseResults
from grader.engine.grading.explaining import explain, frames_of
from grader.engine.grading.judging import VERDICT_OF_STATUS, CaseResult
from grader.engine.grading.mistakes import failures_of, recognise
from grader.engine.grading.runner import Summary
from grader.engine.grading.skips import Skips
from grader.engine.grading.teaching import diagnose, note_overflows, quote_warning
from grader.engine.hand_in.listing import Listing
from grader.engine.model import codec
from grader.engine.model.exercise import BuiltExercise, Limits
from grader.engine.model.plurals import count
from grader.engine.model.rendering import BRIEF, printable, render, with_kind
from grader.engine.model.report import (
    LIMIT_MESSAGES,
    CaseReport,
    Drawing,
    PartReport,
    Report,
    SkippedStatement,
)
from grader.engine.sandbox.replies import Outcome

_LONGEST_QUOTED_CALL = 60


def invalid_report(loading: Outcome, code: Listing, limits: Limits) -> Report:
    skips = Skips(loading.skips, code, limits)
    message, place = explain(loading, code, limits), code.place(loading.line)
    if loading.status in ("timeout", "blocked", "memory"):
        message += " This was while it loaded: move work from the top level into your function."
    elif skip := skips.behind(loading):
        place = note = skips.note(skip)
        message = f"{note.message} So {loading.missing[0].rpartition('.')[2]} is not defined."
    elif loading.skips:
        place = note = skips.note(loading.skips[0])
        message = f"{message} {note.message}"
    report = Report(
        verdict="invalid", message=message, printed=loading.printed or None, skipped=skips.notes()
    )
    report.move_to(place)
    report.behaviour = behaviour.of_loading(loading)
    return report


def graded_report(
    exercise: BuiltExercise,
    run: CaseResults,
    code: Listing,
    loading: Outcome,
    passes_alone: Callable[[CaseResult], bool],
) -> Report:
    cases = [_case_report(result, code, exercise) for result in run.results]
    visible = [(result, case) for result, case in zip(run.results, cases, strict=True) if case.visible]
    note_overflows(visible, code)
    skips = Skips(loading.skips, code, exercise.limits)
    report = Report(verdict="passed", score=1.0, message="", cases=cases, printed=loading.printed or None)
    report.skipped, report.parts = skips.notes(), _subtotals(exercise, cases)
    if run.curves and (plot := exercise.lesson.plot):
        report.plot = Drawing(xs=plot.xs, labels=plot.labels, expected=plot.expected, returned=run.curves)
    failed = [case for case in cases if case.verdict != "passed"]
    if not failed:
        report.message = "The case passed." if len(cases) == 1 else f"All {len(cases)} cases passed."
        return report
    failures = failures_of(run.results)
    mistake, report.behaviour = recognise(exercise, failures), behaviour.of_cases(run.results, failures)
    diagnose(visible, guess=mistake is None, passes_alone=passes_alone, code=code)
    for result, case in visible:
        if case.verdict == "error" and result.outcome and (skip := skips.behind(result.outcome)):
            case.cause = skips.note(skip).message
    earned = math.fsum(case.points for case in cases if case.verdict == "passed")
    report.verdict, report.score = "failed", earned and earned / math.fsum(case.points for case in cases)
    advice = mistake.advice if mistake else _next_step(failed)
    report.message = " ".join([advice, *_limits_reached(failed, exercise.limits)])
    report.mistake = mistake.name if mistake else None
    if report.skipped and len(failed) == len(cases) and not report.score:
        _blame_skipped_code(report, report.skipped[0])
    return report


def _subtotals(exercise: BuiltExercise, cases: list[CaseReport]) -> list[PartReport] | None:
    subtotals = []
    for part in exercise.parts:
        if own := [case for case in cases if case.part == part.name]:
            points, earned = math.fsum(c.points for c in own), math.fsum(c.earned for c in own)
            subtotals.append(PartReport(name=part.name, title=part.title, points=points, earned=earned))
    return subtotals or None


def _blame_skipped_code(report: Report, first: SkippedStatement) -> None:
    """What was skipped may be why nothing passed, so this costs no attempt, and tells nothing hidden."""
    report.verdict, report.score, report.mistake, report.parts = "invalid", None, None, None
    report.cases = [case for case in report.cases if case.visible]
    advice = _next_step(report.cases) if report.cases else ""
    cause = "" if first.message in advice else first.message
    report.message = " ".join(filter(None, ["No case passed.", cause, advice]))
    report.move_to(first)


def _next_step(failed: list[CaseReport]) -> str:
    """Students read this, so of a hidden case it may use only the name."""
    first = min(failed, key=lambda case: (case.verdict == "skipped", not case.visible))
    if first.visible:
        return f"Start with the case \u201c{first.name}\u201d. {first.cause or first.message}"
    return (
        f"{count(len(failed), 'hidden case')} did not pass. "
        f"Think about what \u201c{first.name}\u201d might ask of your code."
    )


def _limits_reached(failed: list[CaseReport], limits: Limits) -> Iterator[str]:
    """Said whatever else the message is about. It rests on the verdicts alone, which students see."""
    found = Counter(case.verdict for case in failed)
    if found["timeout"]:
        cases = count(found["timeout"], "case")
        yield f"Your code ran out of time on {cases}: each call may take {limits.cpu_seconds:g} s."
    if found["memory"]:
        cases = count(found["memory"], "case")
        yield f"Your code ran out of memory on {cases}: each call may use {limits.memory_mib} MiB."
    if found["skipped"]:
        yield f"Because of that, grading skipped {count(found['skipped'], 'other case')}."


def call_report(
    call: str, outcome: Outcome, summary: Summary | None, code: Listing, limits: Limits, loading: Outcome
) -> Report:
    """For a call that the student typed. Nothing is expected of it, so "passed" means that it returned."""
    case = CaseReport(name="Your call", visible=True, verdict="passed", points=0, call=printable(call))
    case.printed, skips = outcome.printed, Skips(loading.skips, code, limits)
    if summary:
        case.returned = summary.text
    elif outcome.value is not None:
        got = codec.decode(outcome.value)
        case.returned, case.figures = render(got), figures_of(got)
    else:
        case.verdict = VERDICT_OF_STATUS[outcome.status]
        in_call = outcome.error and not outcome.error.frames
        _explain_into(case, outcome, code, limits, "Your call" if in_call else "Your code")
        case.cause = skips.note(skip).message if (skip := skips.behind(outcome)) else None
        return Report(verdict="failed", message=case.message, cases=[case], skipped=skips.notes())
    case.note = quote_warning(outcome.warnings[0], code) if outcome.warnings else None
    return Report(verdict="passed", message="Your call returned. Its result is not checked.", cases=[case])


def _explain_into(case: CaseReport, outcome: Outcome, code: Listing, limits: Limits, subject: str) -> None:
    case.message = explain(outcome, code, limits, subject)
    case.move_to(code.place(outcome.line))
    case.traceback = frames_of(outcome, code) or None


def _case_report(result: CaseResult, code: Listing, exercise: BuiltExercise) -> CaseReport:
    case, outcome, passed = result.case, result.outcome, result.verdict == "passed"
    report = CaseReport(name=case.name, visible=case.visible, verdict=result.verdict, points=case.points)
    report.part = case.part
    if passed and not case.visible:
        return report
    draw = case.draws[result.draw]
    want = codec.decode(draw.expected) if draw.expected else None
    # In a lab, the student moves sliders and never sees the code that the call is written for.
    is_lab = exercise.lesson.lab is not None
    report.call, subject = (None, "Your answer") if is_lab else (case.call, _subject(case.call))
    report.inputs = {name: render(value) for name, value in codec.decode(draw.inputs).items()}
    report.expected = f"raises {case.raises}" if draw.expected is None else render(want)
    if outcome is None:
        report.message = LIMIT_MESSAGES["skipped"]
        return report
    report.printed = outcome.printed
    if outcome.value is not None:
        got = codec.decode(outcome.value)
        report.returned = render(got)
        if case.visible:
            report.figures = figures_of(got, None if passed else want, result.difference, case.compare)
        report.message = "" if passed else _why_wrong(subject, result, got, want)
    elif result.summary:
        report.returned = result.summary.text
        report.message = "" if passed else _why_oversized_is_wrong(subject, result, result.summary, want)
    elif passed:
        report.returned = report.expected if outcome.error else None
    elif result.checker_says:
        report.message = result.checker_says
    else:
        _explain_into(report, outcome, code, exercise.limits, "Your answer" if is_lab else "Your code")
    if not passed:
        report.hint, report.staff_note = case.hint, result.staff_note
    return report


def _subject(call: str) -> str:
    return call if len(call) <= _LONGEST_QUOTED_CALL and not {";", "\n"} & set(call) else "The call"


def _why_wrong(subject: str, result: CaseResult, got: object, want: object) -> str:
    if result.difference:
        return f"{subject} {describe(result.difference, got, want)}"
    if result.checker_says:
        return result.checker_says
    return f"{subject} returned {render(got, BRIEF)}, but should raise {result.case.raises}."


def _why_oversized_is_wrong(subject: str, result: CaseResult, summary: Summary, want: object) -> str:
    case = result.case
    if summary.difference:
        return f"{subject} {summary.difference}"
    should = f"raise {case.raises}" if case.raises else f"return {with_kind(want)}"
    return result.checker_says or (
        f"{subject} returned {summary.kind}, which is far too large. It should {should}."
    )
