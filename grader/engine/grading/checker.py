"""An author's `check(given, got, expected)`, run in a child of its own."""

from typing import NamedTuple, Self

from grader.engine.grading.explaining import explain, frames_of
from grader.engine.grading.runner import Runner
from grader.engine.model.exercise import Draw, Limits
from grader.engine.model.rendering import render, shorten
from grader.engine.model.values import Allowance
from grader.engine.sandbox.replies import opened

_REFUSED = "This is not a right answer."


class Objection(NamedTuple):
    sentence: str
    fault: str | None = None  # for staff, where the checker gave no proper answer


class Checker:
    def __init__(self, beside: Runner, source: str | None) -> None:
        self.is_used = source is not None
        limits = author_limits(beside.limits)
        self._runner = Runner(beside.sandbox, source or "", ("check",), limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def objection(self, draw: Draw, result: bytes) -> Objection | None:
        """Whatever goes wrong in here was brought about by the result, so it makes the case wrong."""
        outcome, answer = opened(self._runner.check(draw, result), allowance=Allowance())
        if outcome.value is None:
            steps = [
                f"line {f.line}, in {f.function}: {f.code}" for f in frames_of(outcome, self._runner.code)
            ]
            cause = explain(outcome, self._runner.code, self._runner.limits, "checker.py")
            return Objection(_REFUSED, "\n".join([cause, *steps]))
        if answer is True:
            return None
        if isinstance(answer, str) and answer.strip():
            return Objection(shorten(answer, 1000))
        if answer is False:
            return Objection(_REFUSED)
        return Objection(_REFUSED, f"checker.py returned {render(answer, 60)}, not True or a sentence.")


def author_limits(limits: Limits) -> Limits:
    """Making inputs and checking results may be more work than solving."""
    return Limits(cpu_seconds=max(limits.cpu_seconds, 5), memory_mib=max(limits.memory_mib, 512))
