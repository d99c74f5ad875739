"""The one grading function: every door, and both ways to run, end up here."""

from grader.grading.cases import run_cases
from grader.grading.reporting import graded_report, invalid_report
from grader.grading.runner import Runner
from grader.judging.exercise import Exercise
from grader.judging.report import Report
from grader.judging.source import MAX_SOURCE_BYTES, TOO_LARGE, decode_text
from grader.judging.tidying import tidy
from grader.sandbox.child import Watch
from grader.sandbox.warm import Sandbox


def grade(
    sandbox: Sandbox,
    exercise: Exercise,
    source: bytes,
    *,
    watch: Watch | None = None,
    background: bool = False,
) -> Report:
    """Raises SandboxFault for our own failures, which are never a verdict.

    `watch` hears how many seconds the code has used, before each case and every tick, and may raise to
    abandon the run. `background` runs the code at a low CPU priority.
    """
    if len(source) > MAX_SOURCE_BYTES:
        return Report(verdict="invalid", message=TOO_LARGE)
    text = tidy(decode_text(source))
    if refusal := _not_python(text):
        return refusal
    with Runner(sandbox, text, exercise.names, exercise.limits, watch, background) as runner:
        loading = runner.load()
        if loading.status != "loaded" or loading.missing:
            return invalid_report(loading, text, exercise.limits)
        results = run_cases(runner, exercise)
    return graded_report(exercise, results, text, loading)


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
