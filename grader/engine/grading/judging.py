"""Runs one case and decides its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.engine.comparing.comparison import Difference, compare
from grader.engine.comparing.wording import describe
from grader.engine.grading.checker import Checker
from grader.engine.grading.runner import Runner, Summary
from grader.engine.grading.snippets import imported_members, students_names
from grader.engine.model import codec
from grader.engine.model.exercise import BuiltExercise, Case
from grader.engine.model.rendering import render, with_kind
from grader.engine.model.report import CaseVerdict
from grader.engine.model.values import Allowance, allowance_for, first_opaque, reply_limit
from grader.engine.sandbox.replies import Outcome, opened

VERDICT_OF_STATUS: dict[str, CaseVerdict] = {
    "raised": "error",
    "crashed": "error",
    "timeout": "timeout",
    "blocked": "timeout",
    "memory": "memory",
    "unacceptable": "wrong",
}
# A result is kept for the report up to this size, plus this many times the expected one's.
_KEPT_BYTES, _KEPT_FACTOR = 2**15, 10


@dataclass(frozen=True)
class CaseResult:
    """A case's first failing draw or, if it passed, its first draw."""

    case: Case
    verdict: CaseVerdict
    draw: int = 0
    outcome: Outcome | None = None
    difference: Difference | None = None
    checker_says: str | None = None
    staff_note: str | None = None
    summary: Summary | None = None  # in place of the outcome's value
    seconds: float = 0  # of its slowest draw

    @property
    def overran(self) -> bool:
        """An endless loop ends in either way: one that appends to a list runs out of memory first."""
        return self.verdict in ("timeout", "memory")


def names_lacking(case: Case, missing: Sequence[str]) -> list[str]:
    """Those of the missing names that this case needs."""
    needed = students_names(case.call, set(codec.decode(case.draws[0].inputs)), set(missing))
    return [name for name in missing if name in needed or name in imported_members(case.call)]


class Judge:
    """A result that is far larger than the expected one is not decoded here, or is not kept."""

    def __init__(
        self, runner: Runner, checker: Checker, exercise: BuiltExercise, keep_all: bool = False
    ) -> None:
        """`keep_all` is for an author's mistake, whose results are stored however large they are."""
        self._runner, self._checker, self._exercise, self._keep_all = runner, checker, exercise, keep_all
        largest = max((len(d.expected or b"") for case in exercise.cases for d in case.draws), default=0)
        self._announced_bytes = 1 << reply_limit(largest).bit_length()

    def run_case(self, case: Case, seconds: float | None = None) -> CaseResult:
        loaded = self._runner.loaded or self._runner.load()
        if loaded.missing and (lacking := names_lacking(case, loaded.missing)):
            return CaseResult(
                case, "error", outcome=Outcome("loaded", missing=lacking, defined=loaded.defined)
            )
        results: list[CaseResult] = []
        slowest = 0.0
        for number in range(len(case.draws)):
            result = self.run_draw(case, number, seconds)
            slowest = max(slowest, result.seconds)
            if result.verdict != "passed":
                return replace(result, seconds=slowest)
            results = results or [result]
        return results[0] if results[0].seconds == slowest else replace(results[0], seconds=slowest)

    def run_draw(self, case: Case, number: int, seconds: float | None = None) -> CaseResult:
        draw = case.draws[number]
        room = reply_limit(len(draw.expected or b""))
        outcome = self._runner.call(case.call, draw.inputs, number, room, self._announced_bytes, seconds)
        passing = CaseResult(case, "passed", number, outcome, seconds=outcome.seconds)
        if outcome.error and case.raises in outcome.error.classes:
            return passing
        if outcome.value is None:
            return replace(passing, verdict=VERDICT_OF_STATUS[outcome.status])
        if outcome.value == draw.expected and not self._checker.is_used:
            return passing
        return self._judge_value(passing, outcome, outcome.value)

    def _judge_value(self, passing: CaseResult, outcome: Outcome, value: bytes) -> CaseResult:
        case, draw = passing.case, passing.case.draws[passing.draw]
        want = codec.decode(draw.expected) if draw.expected else None
        checked, got = self._open(passing, outcome, want)
        if checked.is_too_large:
            summary = self._runner.summarise() if case.visible else None
            unread = replace(passing, outcome=checked, summary=summary)
            if self._checker.is_used and draw.expected:
                return self._ask_checker(unread, value)
            return replace(unread, verdict="wrong")
        if checked.value is None:
            return replace(passing, verdict=VERDICT_OF_STATUS[checked.status], outcome=checked)
        if draw.expected is None:
            result = replace(passing, verdict="wrong")
        elif not self._checker.is_used:
            difference = compare(got, want, case.compare)
            result = replace(passing, verdict="wrong", difference=difference) if difference else passing
        elif opaque := first_opaque(got):
            result = replace(passing, verdict="wrong", difference=Difference("type", opaque, want))
        else:
            result = self._ask_checker(passing, value)
        if len(value) <= _KEPT_BYTES or self._keep_all:
            return result
        largest = max(map(len, [draw.expected or b"", *self._mistaken_values(passing)]))
        if len(value) <= _KEPT_BYTES + _KEPT_FACTOR * largest:
            return result
        found = result.difference
        summary = Summary(
            render(got), with_kind(got), describe(found, got, want) if found and found.path else None
        )
        return replace(result, outcome=outcome._replace(value=None), difference=None, summary=summary)

    def _open(self, passing: CaseResult, outcome: Outcome, want: object) -> tuple[Outcome, Any]:
        expected_bytes = len(passing.case.draws[passing.draw].expected or b"")
        if self._keep_all:
            return opened(outcome, expected_bytes)
        # Most results fit the least allowance, which spares measuring the expected value.
        checked, got = opened(outcome, expected_bytes, Allowance())
        if not checked.is_too_large:
            return checked, got
        models = [want, *map(codec.decode, self._mistaken_values(passing))]
        return opened(outcome, expected_bytes, allowance_for(models))

    def _mistaken_values(self, result: CaseResult) -> list[bytes]:
        """What the author's mistakes return here. A result like one of them is needed to recognise it."""
        return [
            failure.value
            for mistake in self._exercise.mistakes
            for case, failure in zip(self._exercise.cases, mistake.failures, strict=True)
            if case is result.case and failure and failure.value and failure.draw == result.draw
        ]

    def _ask_checker(self, passing: CaseResult, value: bytes) -> CaseResult:
        objection = self._checker.objection(passing.case.draws[passing.draw], value)
        if objection is None:
            return passing
        return replace(passing, verdict="wrong", checker_says=objection.sentence, staff_note=objection.fault)
