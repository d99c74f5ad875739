"""Waiting for the report of a submission or a run."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeVar

from grader.engine.model.report import Report, student_view
from grader.engine.model.source import decode_text
from grader.services.core.context import Context
from grader.services.core.errors import DatabaseUnavailable
from grader.store.models.base import now

MAX_WAIT_SECONDS = 60
# A waiter looks again this often, in case its wake-up was lost with Redis.
RECHECK_SECONDS = 2.0
_PLACES_A_SECOND = 50
_MAX_PAUSE_SECONDS = 30

Status = Literal["queued", "running", "graded"]


@dataclass(frozen=True)
class Progress:
    """What the views of a submission and of a run share."""

    id: str
    course: str
    exercise: str
    received_at: datetime
    status: Status
    place: int | None  # in line, from 1, while queued
    report: Report | None
    source: bytes

    @property
    def source_text(self) -> str:
        return decode_text(self.source)

    @property
    def pause_seconds(self) -> int:
        """How long to leave before asking again. A long or stalled line must not be slowed by its askers."""
        if not self.place:
            return 1
        waited = max(0, (now() - self.received_at).total_seconds())
        return min(1 + int(self.place / _PLACES_A_SECOND + waited / 4), _MAX_PAUSE_SECONDS)


View = TypeVar("View", bound=Progress)


def read_and_wait(context: Context, public_id: str, read: Callable[[], View], wait: float) -> View:
    # Listen before reading, or a result that lands between the two would wake nobody.
    with context.wakeups.expecting_result(public_id) if wait > 0 else nullcontext() as graded:
        return _await_report(context, read(), read, graded, wait)


def store_and_wait(
    context: Context, public_id: str, store: Callable[[], View], read: Callable[[], View], wait: float
) -> View:
    # Listen before the commit: a grader may finish before this thread runs again.
    with context.wakeups.expecting_result(public_id) if wait > 0 else nullcontext() as graded:
        stored = store()
        context.wakeups.announce_job()

        def newest() -> View:
            if graded and graded.report:  # It is committed, so there is no need to read it back.
                return replace(stored, status="graded", place=None, report=student_view(graded.report))
            return read()

        with suppress(DatabaseUnavailable):  # it is safely stored, and an error would have it sent again
            return _await_report(context, stored, newest, graded, wait)
        return stored


def _await_report(
    context: Context, view: View, read: Callable[[], View], graded: threading.Event | None, wait: float
) -> View:
    deadline = time.monotonic() + min(wait, MAX_WAIT_SECONDS)
    while graded and view.status != "graded" and not context.wakeups.closed:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            break
        graded.wait(min(remaining, RECHECK_SECONDS))
        graded.clear()
        view = read()
    return view
