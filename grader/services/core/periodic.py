"""Work that a process repeats in the background."""

import logging
import threading
from collections.abc import Callable

from grader.services.core.errors import DatabaseUnavailable
from grader.services.core.wakeups import Signal

log = logging.getLogger(__name__)

CLOSE_SECONDS = 5.0


class Periodic:
    """Calls `step` on a thread of its own: at once, then every `seconds` and whenever `signal` is notified.

    A step that returns True has more to do, and is called again without a pause. No error ends the thread.
    """

    def __init__(
        self, name: str, step: Callable[[], bool | None], seconds: float, signal: Signal | None = None
    ) -> None:
        self._step, self._seconds, self._signal = step, seconds, signal or Signal()
        self._stopping = False
        self._thread = threading.Thread(target=self._repeat, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping = True
        self._signal.notify()
        self._thread.join(CLOSE_SECONDS)

    def _repeat(self) -> None:
        while not self._stopping:
            try:
                if self._step():
                    continue
            except DatabaseUnavailable:
                pass  # Requests and graders log an outage already.
            except Exception:
                log.exception("The background task %r failed, and will be tried again.", self._thread.name)
            self._signal.wait(self._seconds)
