"""A bound on the total time of a build, which starts many children and asks each many things."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.engine.sandbox.child import Child, Watch
from grader.engine.sandbox.replies import Outcome
from grader.engine.sandbox.warm import Sandbox


class OutOfTime(Exception):
    pass


class TimedSandbox(Sandbox):
    """Lends another sandbox's children, and abandons their work at `deadline`, on the monotonic clock."""

    def __init__(self, lender: Sandbox, deadline: float) -> None:
        super().__init__()
        self._lender, self._deadline = lender, deadline

    def with_packages(self, packages: tuple[str, ...]) -> Sandbox:
        return TimedSandbox(self._lender.with_packages(packages), self._deadline)

    @contextmanager
    def with_files(self, files: dict[str, bytes]) -> Iterator[Sandbox]:
        with self._lender.with_files(files) as lender:
            yield TimedSandbox(lender, self._deadline)

    def child(self, memory_mib: int, background: bool = False) -> Child:
        child = self._lender.child(memory_mib, background)

        def ask(
            request: dict[str, Any], seconds: float, max_bytes: int, watch: Watch | None = None
        ) -> Outcome:
            def tick(used: float) -> None:
                self._keep_time()
                if watch:
                    watch(used)

            self._keep_time()
            return Child.ask(child, request, seconds, max_bytes, tick)

        child.ask = ask  # type: ignore[method-assign]
        return child

    def _keep_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime
