"""Recognises an author's known mistake by what the code did, not by how it is written."""

import re

from grader.engine.comparing.comparison import compare
from grader.engine.comparing.error_causes import LIST_AS_NUMBER
from grader.engine.grading.judging import CaseResult
from grader.engine.model import codec
from grader.engine.model.exercise import BuiltExercise, Case, Failure, Mistake
from grader.engine.model.values import SEQUENCES, SETS
from grader.engine.sandbox.replies import Raised

_WORD = re.compile(r"\b[A-Za-z_]+\b(?!\()")  # but not a function's name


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
    """The class and, after a colon, the gist of the message."""
    # A call that does not fit the signature raises TypeError too, but before any of the code runs.
    return f"{error.classes[0]}{'' if error.frames else ' in the call'}:{_gist(error)}"


def _gist(error: Raised) -> str:
    """What stays of a message when the same slip is written with other numbers, operators or names."""
    if "ArithmeticError" in error.classes or not error.frames:  # The class says it all.
        return ""
    text = error.text[:200]
    if LIST_AS_NUMBER.search(text):
        return "list as number"
    return " ".join(sorted(set(_WORD.findall(text)) - {"int", "float", "list", "tuple"}))


def recognise(exercise: BuiltExercise, failures: tuple[Failure | None, ...]) -> Mistake | None:
    """The one mistake that fits. On the visible cases alone several may, and then none is named."""
    outline = list(map(_outline, failures))
    fitting = [
        mistake
        for mistake in exercise.mistakes
        # The cheap test first: most mistakes fail other cases, and then no value needs decoding.
        if outline == list(map(_outline, mistake.failures))
        and all(map(_same_value, exercise.cases, failures, mistake.failures))
        and (any(map(_is_telling, failures, mistake.failures)) or _mostly_works(exercise, failures))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _outline(failure: Failure | None) -> object:
    if not failure:
        return None
    if failure.verdict in ("timeout", "skipped"):  # Which of the two it is depends on the other cases.
        return "out of time"
    return failure.draw, failure.verdict, (failure.exception or "").partition(":")[0], failure.value is None


def _same_value(case: Case, found: Failure | None, known: Failure | None) -> bool:
    if not (found and known and found.value and known.value) or found.value == known.value:
        return True
    return compare(codec.decode(found.value), codec.decode(known.value), case.compare) is None


def _is_telling(found: Failure | None, known: Failure | None) -> bool:
    """The same wrong value or complaint. Any typo can raise TypeError, and any loop can time out."""
    if not (found and known):
        return False
    return found.value is not None or (found.exception is not None and found.exception == known.exception)


def _mostly_works(exercise: BuiltExercise, failures: tuple[Failure | None, ...]) -> bool:
    """Then the few cases that fail point at the cause, whatever the error says."""
    passed = sum(
        # Broken code passes an empty list too, since its loop never runs.
        not failure and not _expects_nothing(case)
        for case, failure in zip(exercise.cases, failures, strict=True)
    )
    return passed >= sum(1 for failure in failures if failure and failure.verdict != "skipped")


def _expects_nothing(case: Case) -> bool:
    encoded = case.draws[0].expected
    expected = encoded and codec.decode(encoded)
    return isinstance(expected, (*SEQUENCES, *SETS, dict)) and len(expected) == 0
