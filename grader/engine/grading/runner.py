"""One piece of code, kept loaded in a confined child for as long as that child lasts."""

from typing import Any, Self

from grader.engine.model.exercise import CodeRules, Limits
from grader.engine.model.values import MAX_STORED_BYTES, reply_limit
from grader.engine.sandbox.child import Child
from grader.engine.sandbox.replies import GARBLED, Outcome
from grader.engine.sandbox.warm import Sandbox


class Runner:
    def __init__(
        self,
        sandbox: Sandbox,
        source: str,
        names: tuple[str, ...],
        limits: Limits,
        forbid: CodeRules | None = None,
    ) -> None:
        self.sandbox, self.source, self.names, self.limits = sandbox, source, names, limits
        self._forbid = forbid.model_dump() if forbid else None
        self.step_seconds = limits.cpu_seconds  # for loading, and for each call
        self.cpu_seconds = 0.0
        self.wall_seconds = 0.0
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self) -> Outcome:
        """Start afresh. The outcome is "loaded" with nothing `missing`, or else why not."""
        self.close()
        self._child = self.sandbox.child(self.limits.memory_mib)
        outcome = self._ask(
            {"action": "load", "source": self.source, "names": self.names, "forbid": self._forbid}, 0
        )
        if outcome.status != "loaded" or outcome.missing:
            self.close()
        return outcome

    def call(
        self,
        call: str,
        inputs: bytes,
        seed: int = 0,
        max_bytes: int = MAX_STORED_BYTES,
        announced_bytes: int = MAX_STORED_BYTES,
    ) -> Outcome:
        """The child is told only `announced_bytes`, since `max_bytes` gives away the answer's size."""
        request = {"call": call, "inputs": inputs, "names": self.names, "max_bytes": announced_bytes}
        return self._ask_loaded({"action": "call", "seed": seed, **request}, max_bytes)

    def evaluate(self, call: str) -> Outcome:
        """A student's own call, which may use every name in their module."""
        room = reply_limit(0)
        return self._ask_loaded({"action": "evaluate", "call": call, "max_bytes": room}, room)

    def draw_inputs(self, given: str, entropy: list[int]) -> Outcome:
        request = {"action": "given", "given": given, "entropy": entropy, "seed": sum(entropy) % 2**32}
        return self._ask_loaded(request, MAX_STORED_BYTES)

    def resolve(self, names: tuple[str, ...]) -> Outcome:
        """Its value lists the dotted names that stand for nothing here."""
        return self._ask_loaded({"action": "resolve", "names": names}, reply_limit(0))

    def _ask_loaded(self, request: dict[str, Any], max_bytes: int) -> Outcome:
        if self._child is None:
            self.load()
        if self._child is None:
            return Outcome("crashed", reason="did not load a second time")
        outcome = self._ask(request, max_bytes)
        if outcome.status == "loaded":  # only code that forges replies says so here
            self.close()
            return GARBLED
        return outcome

    def _ask(self, request: dict[str, Any], max_bytes: int) -> Outcome:
        assert self._child
        outcome = self._child.ask(request, self.step_seconds, max_bytes)
        self.cpu_seconds += outcome.cpu_seconds
        self.wall_seconds += outcome.wall_seconds
        if outcome.status not in ("loaded", "returned", "raised"):
            self.close()
        return outcome

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None
