"""Tells a student which top-level statements were skipped, and when a case suffered from it."""

from collections.abc import Sequence

from grader.engine.grading.explaining import explain
from grader.engine.hand_in.listing import Listing
from grader.engine.model.exercise import Limits
from grader.engine.model.plurals import count
from grader.engine.model.report import Place, SkippedStatement
from grader.engine.sandbox.replies import Outcome, Skip

MAX_NOTED = 20
_HURRY = "Loading took too long, so from there on only imports, definitions and simple assignments were run."


class Skips:
    def __init__(self, skips: Sequence[Skip], code: Listing, limits: Limits) -> None:
        self._skips, self._code, self._limits = skips, code, limits

    def notes(self) -> list[SkippedStatement] | None:
        hurried = [skip for skip in self._skips if skip.cause is None]
        # An import of several names is skipped once for each.
        noted = list({s.statement.line: s for s in self._skips if s.cause or s is hurried[0]}.values())
        notes = [self.note(skip) for skip in noted[:MAX_NOTED]]
        if more := len(noted) - len(notes):
            notes.append(SkippedStatement(message=f"So were {count(more, 'other statement')}."))
        return notes or None

    def note(self, skip: Skip) -> SkippedStatement:
        place = self._code.place(skip.statement.line)
        what = Place(path=place.path, cell=place.cell) if skip.statement.is_cell else place
        cause = explain(skip.cause, self._code, self._limits, "It") if skip.cause else _HURRY
        return SkippedStatement(**vars(place), message=f"The code {what.where} was skipped. {cause}")

    def behind(self, outcome: Outcome) -> Skip | None:
        """The skipped statement that would have bound the name that this outcome lacks."""
        names = [name.rpartition(".")[2] for name in outcome.missing]
        if outcome.error and outcome.error.name:
            names.append(outcome.error.name)
        skip = next((s for s in self._skips if not set(names).isdisjoint(s.statement.names)), None)
        # That statement may itself have lacked a name from an earlier one.
        if skip and skip.cause and (earlier := self._skips[: self._skips.index(skip)]):
            return Skips(earlier, self._code, self._limits).behind(skip.cause) or skip
        return skip
