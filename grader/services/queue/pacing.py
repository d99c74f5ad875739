"""Follows one job's code as it runs, and pauses it whenever it has no share of a CPU."""

import time
from collections.abc import Callable

from grader.engine.sandbox.child import Child
from grader.services.queue.grader import CutShort
from grader.services.queue.sharing import Share, Sharing

SLICE_SECONDS = 0.018  # just under a tick. A job that outlasts its first slice is a long one.
_LONGEST_SLICE_SECONDS = 0.5  # by the clock, as sleeps shorter than a tick show in no other count
_ASLEEP_BELOW = 0.25  # of a CPU
# Longer than any wait for a sandbox, so a thread that is not heard from for this long has hung.
HUNG_AFTER_SECONDS = 600.0


class Pacer:
    """Make it on the thread that grades. It calls `on_long` once, if the job outlasts its first slice."""

    def __init__(self, sharing: Sharing, share: Share, on_long: Callable[[], None]) -> None:
        self._sharing, self.share, self._on_long = sharing, share, on_long
        self.is_long = False
        self._children: set[Child] = set()
        self._cpu_seconds = self._wall_seconds = 0.0  # in this slice
        self._slice_began, self._judge_seconds = time.monotonic(), time.thread_time()
        self._is_paused = False

    @property
    def has_hung(self) -> bool:
        return not self._is_paused and time.monotonic() - self._slice_began > HUNG_AFTER_SECONDS

    def watch(self, child: Child | None, cpu_seconds: float, wall_seconds: float) -> None:
        if child:
            self._children.add(child)
        judge_seconds = time.thread_time()
        self._cpu_seconds += cpu_seconds + judge_seconds - self._judge_seconds
        self._wall_seconds += wall_seconds
        self._judge_seconds = judge_seconds
        if (
            max(self._cpu_seconds, self._wall_seconds) > SLICE_SECONDS
            or time.monotonic() - self._slice_began > _LONGEST_SLICE_SECONDS
        ):
            self._end_slice()
        if child and self.is_long:
            child.lower_priority()
            if not self.share.may_run.is_set():
                self._pause(child)
            if self.share.is_withdrawn:
                raise CutShort

    def _end_slice(self) -> None:
        self.share.cpu_seconds += self._cpu_seconds
        self.share.is_asleep = self._cpu_seconds < _ASLEEP_BELOW * self._wall_seconds
        self._cpu_seconds = self._wall_seconds = 0.0
        self._slice_began = time.monotonic()
        self._report_use()
        if not self.is_long:
            self._on_long()
            self.is_long = True

    def _report_use(self) -> None:
        self._children = {child for child in self._children if not child.is_closed}
        self.share.allocated_bytes = sum(child.allocated_bytes() for child in self._children)
        self._sharing.update(self.share)

    def _pause(self, child: Child) -> None:
        self._is_paused = True
        with child.paused():
            self._report_use()
            self.share.may_run.wait()
        self._slice_began, self._is_paused = time.monotonic(), False
