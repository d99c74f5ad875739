"""The one grading function: the pages, the API and the command line all end up here."""

from functools import partial

from grader.engine.grading.cases import passes_alone, run_cases
from grader.engine.grading.reporting import call_report, graded_report, invalid_report
from grader.engine.grading.runner import Runner
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.report import Report
from grader.engine.model.source import MAX_SOURCE_BYTES, TOO_LARGE, decode_text
from grader.engine.model.tidying import tidy
from grader.engine.model.values import Allowance
from grader.engine.sandbox.replies import opened
from grader.engine.sandbox.warm import Sandbox

MAX_CALL_LENGTH = 10_000


def grade(sandbox: Sandbox, exercise: BuiltExercise, source: bytes) -> Report:
    """Raises SandboxFault for our own failures, which are never a verdict."""
    return _run(sandbox, exercise, source, None)


def try_out(sandbox: Sandbox, exercise: BuiltExercise, source: bytes, call: str | None = None) -> Report:
    """Like `grade`, but with no score: on the visible cases alone, or on a call that the student typed."""
    report = _run(sandbox, exercise.visible_part(), source, call)
    report.score = None
    if call is None and report.verdict == "passed":
        passed = "The visible cases pass." if report.cases else "Your code loads, and no case is visible."
        report.message = f"{passed} Submit to be graded on all the cases."
    return report


def _run(sandbox: Sandbox, exercise: BuiltExercise, source: bytes, call: str | None) -> Report:
    if len(source) > MAX_SOURCE_BYTES:
        return Report(verdict="invalid", message=TOO_LARGE)
    text = tidy(decode_text(source))
    if refusal := _not_python(text):
        return refusal
    # A typed call may try a helper, before the function that the cases need exists.
    names = exercise.names if call is None else ()
    sandbox = sandbox.with_packages(exercise.packages)
    with Runner(sandbox, text, names, exercise.limits, exercise.forbid) as runner:
        loading = runner.load()
        if loading.status != "loaded" or loading.missing:
            return invalid_report(loading, text, exercise.limits)
        if call is not None:
            return _try_call(runner, call)
        run = run_cases(runner, exercise)
        return graded_report(exercise, run, text, loading, partial(passes_alone, runner, exercise))


def _try_call(runner: Runner, call: str) -> Report:
    outcome, _ = opened(runner.evaluate(tidy(call).strip()), allowance=Allowance())
    summary = runner.summarise() if outcome.is_too_large else None
    return call_report(call, outcome, summary, runner.source, runner.limits)


def _not_python(text: str) -> Report | None:
    """Other kinds of file that people upload by mistake."""
    if text.startswith("{\\rtf"):
        return Report(verdict="invalid", message="This is rich text. Save your code as a plain .py file.")
    if text.lstrip().startswith("{") and '"nbformat"' in text:
        message = "This is a notebook file. Paste the cell with your solution, or export a .py file."
        return Report(verdict="invalid", message=message)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        message = (
            f"This is not plain text: line {line} holds a NUL byte. Save your code as a .py file in UTF-8."
        )
        return Report(verdict="invalid", message=message, line=line)
    return None
