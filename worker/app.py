"""The Celery app. Each process of its pool has one grading slot and one warm sandbox."""

from contextlib import ExitStack

from celery import Celery, signals

from grader.sandbox.warm import Sandbox
from grader.services.broker import GRADE_NEXT_TASK, RedisWakeups, celery_app
from grader.services.context import Context
from grader.services.grading import Slot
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

    def stop_process(**_signal: object) -> None:
        resources.close()

    def grade_next() -> None:
        """Names no submission: the database picks, so a lost or repeated task does no harm."""
        slot.grade_one()

    signals.worker_process_init.connect(start_process, weak=False)
    signals.worker_process_shutdown.connect(stop_process, weak=False)
    app = celery_app(redis_url)
    app.task(grade_next, name=GRADE_NEXT_TASK)
    return app
