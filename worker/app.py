"""The Celery app. Each process of its pool has one grading slot and one warm sandbox."""

import gc
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from celery import Celery, signals

from grader.engine.sandbox.warm import Sandbox
from grader.services.core.context import Context
from grader.services.queue.broker import GRADE_NEXT_TASK, RedisWakeups, celery_app
from grader.services.queue.slots import Slot
from grader.settings import Settings


def create_app(settings: Settings, redis_url: str) -> Celery:
    resources = ExitStack()
    slot: Slot

    def start_process(**_signal: object) -> None:
        nonlocal slot
        context = resources.enter_context(Context(settings, RedisWakeups(redis_url)))
        # The slot's own timer finds the jobs whose task was lost, with or without Redis.
        slot = Slot(context, resources.enter_context(Sandbox()))
        resources.callback(slot.join)
        resources.callback(slot.stop)
        gc.freeze()  # or each full collection would walk every imported module

    def stop_process(**_signal: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Celery and a service manager may each send one
        resources.close()

    def grade_next() -> None:
        """Names no submission: the database picks, so a lost or repeated task does no harm."""
        with _sigterm_put_off():
            slot.grade_for_a_while()

    signals.worker_process_init.connect(start_process, weak=False)
    signals.worker_process_shutdown.connect(stop_process, weak=False)
    app = celery_app(redis_url)
    app.task(grade_next, name=GRADE_NEXT_TASK)
    return app


@contextmanager
def _sigterm_put_off() -> Iterator[None]:
    """The pool's own handler exits on the spot, which would leave the job in hand to its lease."""
    received: list[int] = []
    handler = signal.signal(signal.SIGTERM, lambda number, _frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)
        if received:
            signal.raise_signal(signal.SIGTERM)
