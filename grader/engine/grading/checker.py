"""An author's `check(given, got, expected)` and its like, run in a child of their own."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from grader.engine.grading.explaining import explain, frames_of
from grader.engine.grading.runner import Runner
from grader.engine.model.exercise import BuiltExercise, Draw, Limits, Part
from grader.engine.model.rendering import render, shorten
from grader.engine.model.values import Allowance
from grader.engine.sandbox.replies import opened

_REFUSED = "This is not a right answer."
_PARTLY = "This is only partly right."


class Objection(NamedTuple):
    sentence: str
    fault: str | None = None  # for staff, where the checker gave no proper answer
    share: float = 0  # of the case's points, which the result earns all the same


class Checker:
    def __init__(self, beside: Runner, exercise: BuiltExercise) -> None:
        limits = author_limits(exercise.limits, exercise.parts)
        self._runner = Runner(beside.sandbox, exercise.checker or "", (), limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def objection(self, function: str, draw: Draw, result: bytes) -> Objection | None:
        """Whatever goes wrong in here was brought about by the result, so it makes the case wrong."""
        outcome, answer = opened(self._runner.check(function, draw, result), allowance=Allowance())
        if outcome.value is None:
            steps = [
                f"line {f.line}, in {f.function}: {f.code}" for f in frames_of(outcome, self._runner.code)
            ]
            cause = explain(outcome, self._runner.code, self._runner.limits, "checker.py")
            return Objection(_REFUSED, "\n".join([cause, *steps]))
        match answer:
            case str(sentence) if sentence.strip():
                return Objection(shorten(sentence, 1000))
            case int(share) | float(share) if 0 <= share <= 1:
                return _for_share(share, "")
            case [int(share) | float(share), str() | None as sentence] if 0 <= share <= 1:
                return _for_share(share, sentence or "")
        fault = f"checker.py returned {render(answer, 60)}, not True, a sentence or a share from 0 to 1."
        return Objection(_REFUSED, fault)


def _for_share(share: float, sentence: str) -> Objection | None:
    if share >= 1 - 1e-9:  # Ten tenths add up to a little less than 1.
        return None
    return Objection(shorten(sentence.strip(), 1000) or (_PARTLY if share else _REFUSED), share=float(share))


def author_limits(limits: Limits, parts: Sequence[Part] = ()) -> Limits:
    """Making inputs and checking results may be more work than solving."""
    every = [limits, *(part.limits for part in parts if part.limits)]
    return Limits(
        cpu_seconds=max(5, *(each.cpu_seconds for each in every)),
        memory_mib=max(512, *(each.memory_mib for each in every)),
    )
