"""Decides which of a hand-in's top-level statements run. Scratch work that fails or is slow is skipped."""

from collections.abc import Callable
from typing import Any

from grader.engine.sandbox.protocol import MAX_STEPS
from grader.engine.sandbox.replies import GARBLED, Outcome, Skip, Statement

# A statement that overruns leaves its child in an unknown state, so the code is loaded again without it.
MAX_RELOADS = 4
# After this many such statements, or this many times the time limit in all, only essential ones run.
SLOW_STATEMENTS, PATIENCE_FACTOR = 2, 5
_MAX_SKIPS = 200

Ask = Callable[[dict[str, Any]], Outcome]


class Loading:
    """It remembers what was slow, so that each child of one submission loads the same statements."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._overruns: dict[int, Outcome] = {}  # by the statement's line
        self._hurry_from: int | None = None
        self.slowest_seconds = 0.0  # of one statement

    def run(self, start_child: Callable[[], None], ask: Ask, limit: float) -> Outcome:
        while True:
            start_child()
            outcome, running = self._try(ask, limit)
            if not running or outcome.status in ("loaded", "raised") or len(self._overruns) == MAX_RELOADS:
                return outcome
            self._overruns[running.line] = outcome
            if len(self._overruns) == SLOW_STATEMENTS and self._hurry_from is None:
                self._hurry_from = running.line

    def _try(self, ask: Ask, limit: float) -> tuple[Outcome, Statement | None]:
        """With the statement that ran last."""
        outcome = ask(self._request)
        self.slowest_seconds = outcome.seconds
        if not outcome.statement:
            return outcome, None
        skips: list[Skip] = []
        printed, seconds, running, in_a_hurry = outcome.printed, outcome.seconds, None, False
        for _ in range(MAX_STEPS + 1):
            if not (statement := outcome.statement):
                done = outcome._replace(printed=printed, cpu_seconds=seconds, skips=skips[:_MAX_SKIPS])
                return done, running
            if seconds > 2 * PATIENCE_FACTOR * limit:
                return Outcome("timeout"), None
            if self._hurry_from is None and seconds > PATIENCE_FACTOR * limit:
                self._hurry_from = statement.line
            in_a_hurry = in_a_hurry or statement.line == self._hurry_from
            cause = outcome if outcome.error else self._overruns.get(statement.line)
            if may_run := cause is None and (statement.is_essential or not in_a_hurry):
                running = statement
            else:
                skips.append(Skip(statement, cause))
            outcome = ask({"may_run": may_run})
            self.slowest_seconds = max(self.slowest_seconds, outcome.seconds)
            printed, seconds = (printed + outcome.printed)[: 2**14], seconds + outcome.seconds
        return GARBLED, None
