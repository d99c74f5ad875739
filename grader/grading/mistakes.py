"""Recognises an author's known mistake by what the code did, not by how it is written."""

from grader.grading.cases import CaseResult
from grader.judging import codec
from grader.judging.comparison import compare
from grader.judging.exercise import Case, Exercise, Failure, Mistake
from grader.sandbox.replies import Raised


def failures_of(results: list[CaseResult]) -> tuple[Failure | None, ...]:
    return tuple(None if result.verdict == "passed" else _failure(result) for result in results)


def _failure(result: CaseResult) -> Failure:
    outcome = result.outcome
    return Failure(
        draw=result.draw,
        verdict=result.verdict,
        value=outcome.value if outcome else None,
        exception=_exception(outcome.error) if outcome and outcome.error else None,
    )


def _exception(error: Raised) -> str:
    """A call that does not fit the signature raises TypeError too, but before any of the code runs."""
    return error.classes[0] if error.frames else f"{error.classes[0]} in the call"


def recognise(exercise: Exercise, failures: tuple[Failure | None, ...]) -> Mistake | None:
    """The one mistake that fits. On the visible cases alone several may, and then none is named."""
    outline = list(map(_outline, failures))
    fitting = [
        mistake
        for mistake in exercise.mistakes
        # The cheap test first: most mistakes fail other cases, and then no value needs decoding.
        if outline == list(map(_outline, mistake.failures))
        and all(map(_same_value, exercise.cases, failures, mistake.failures))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _outline(failure: Failure | None) -> object:
    return failure and (failure.draw, failure.verdict, failure.exception, failure.value is None)


def _same_value(case: Case, found: Failure | None, known: Failure | None) -> bool:
    if not (found and known and found.value and known.value) or found.value == known.value:
        return True
    return compare(codec.decode(found.value), codec.decode(known.value), case.compare) is None
