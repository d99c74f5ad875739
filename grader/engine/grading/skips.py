"""Tells a student which top-level statements were skipped, and when a case suffered from it."""

from collections.abc import Sequence

from grader.engine.grading.explaining import explain
from grader.engine.hand_in.listing import Listing
from grader.engine.model.exercise import Limits
from grader.engine.model.plurals import count
from grader.engine.model.report import Place, SkippedStatement
from grader.engine.sandbox.replies import Outcome, Skip

MAX_NOTED = 20
_HURRY = "Loading took too long, so from there on some statements were left out, scratch work first."


class Skips:
    def __init__(self, skips: Sequence[Skip], code: Listing, limits: Limits) -> None:
        self._skips, self._code, self._limits = skips, code, limits
        self._origins: dict[str, Skip] = {}  # for each name that was left unbound
        self._causes: list[Skip] = []  # those that do not merely follow from an earlier one
        for skip in skips:
            origin = (skip.cause and self.behind(skip.cause)) or skip
            self._causes += [skip] if origin is skip else []
            for name in skip.statement.names:
                self._origins.setdefault(name, origin)

    def notes(self) -> list[SkippedStatement] | None:
        hurried = next((skip for skip in self._skips if skip.cause is None), None)
        # An import of several names is skipped once for each.
        noted = list(
            {skip.statement.line: skip for skip in self._causes if skip.cause or skip is hurried}.values()
        )
        notes = [self.note(skip) for skip in noted[:MAX_NOTED]]
        if more := len(noted) - len(notes) + len(self._skips) - len(self._causes):
            notes.append(SkippedStatement(message=f"Grading also skipped {count(more, 'other statement')}."))
        return notes or None

    def note(self, skip: Skip) -> SkippedStatement:
        place = self._code.place(skip.statement.line)
        what = Place(path=place.path, cell=place.cell) if skip.statement.is_cell else place
        cause = explain(skip.cause, self._code, self._limits, "It") if skip.cause else _HURRY
        if what == place and skip.cause and skip.cause.line == skip.statement.line:  # once is enough
            cause = cause.replace(f" {place.where}", "", 1)
        return SkippedStatement(**vars(place), message=f"The code {what.where} was skipped. {cause}")

    def behind(self, outcome: Outcome) -> Skip | None:
        """The skipped statement that would have bound the name that this outcome lacks."""
        names = {name.rpartition(".")[2] for name in outcome.missing} | {outcome.error and outcome.error.name}
        return next((origin for name, origin in self._origins.items() if name in names), None)
