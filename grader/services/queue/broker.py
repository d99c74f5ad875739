"""Wake-ups between processes, through Redis: Celery tasks for jobs, and a channel for results."""

import logging
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Full, Queue

import redis
from celery import Celery
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from grader.engine.model.report import Report
from grader.services.core.wakeups import Wakeups

log = logging.getLogger(__name__)

GRADE_NEXT_TASK = "grader.grade_next"
# Tasks wait only while every slot is busy, and a busy slot goes on until the queue is empty.
MAX_WAITING_TASKS = 16
_TASK_QUEUE = "grader"
_RESULTS_CHANNEL = "grader.results"
_TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 2}
_MAX_UNSENT = 1000
_RECONNECT_SECONDS = 1.0


def celery_app(redis_url: str) -> Celery:
    app = Celery("grader", broker=redis_url, set_as_current=False)
    app.conf.update(
        task_default_queue=_TASK_QUEUE,
        task_acks_late=True,
        task_ignore_result=True,
        task_publish_retry=False,
        # A lost task loses nothing, so Redis need not keep a copy of each until it is acknowledged.
        broker_transport_options=_TIMEOUTS | {"max_retries": 0, "ack_emulation": False},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_hijack_root_logger=False,
    )
    if redis_url.startswith("rediss:"):
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}  # kombu's default trusts anyone
    return app


def redis_client(redis_url: str) -> redis.Redis:
    return redis.Redis.from_url(redis_url, retry=Retry(NoBackoff(), 1), health_check_interval=10, **_TIMEOUTS)


class RedisWakeups(Wakeups):
    """Sends from a thread of its own, so that a Redis that is down or stuck delays nobody."""

    def __init__(self, redis_url: str) -> None:
        super().__init__()
        self._url = redis_url
        self._celery = celery_app(redis_url)
        self._redis = redis_client(redis_url)
        self._unsent: Queue[Callable[[], object]] = Queue(_MAX_UNSENT)
        self._reachable, self._has_room = True, False
        threading.Thread(target=self._send_forever, name="wake-ups out", daemon=True).start()

    def announce_job(self) -> None:
        self._send(self._send_task)

    def announce_result(self, submission_id: str, report: Report | None = None) -> None:
        """Only the id travels: Redis is trusted with nothing."""
        self._send(partial(self._redis.publish, _RESULTS_CHANNEL, submission_id))

    def listen_for_results(self) -> None:
        """For a process that has waiters."""
        threading.Thread(target=self._listen_forever, name="wake-ups in", daemon=True).start()

    def close(self) -> None:
        super().close()
        self._send(self._celery.close)  # also rouses the sender, which then ends

    def _send(self, action: Callable[[], object]) -> None:
        with suppress(Full):
            self._unsent.put_nowait(action)

    def _send_task(self) -> None:
        if self._has_room or self._count_room():
            self._celery.send_task(GRADE_NEXT_TASK, ignore_result=True)
            self._count_room()  # now, when nobody waits for it

    def _count_room(self) -> bool:
        self._has_room = self._redis.llen(_TASK_QUEUE) < MAX_WAITING_TASKS
        return self._has_room

    def _send_forever(self) -> None:
        while not (self.closed and self._unsent.empty()):
            try:
                self._unsent.get()()
                self._reachable = True
            except (redis.RedisError, KombuError, OSError) as error:
                self._report(error)
        self._redis.close()

    def _listen_forever(self) -> None:
        while not self.closed:
            try:
                self._listen()
            except (redis.RedisError, OSError) as error:
                self._report(error)
                time.sleep(_RECONNECT_SECONDS)

    def _listen(self) -> None:
        with redis_client(self._url) as client, client.pubsub() as channel:
            channel.subscribe(_RESULTS_CHANNEL)
            while not self.closed:
                message = channel.get_message(timeout=1)
                if message and message["type"] == "message":
                    super().announce_result(message["data"].decode(errors="replace"))

    def _report(self, error: Exception) -> None:
        if self._reachable:
            log.warning("Redis cannot be reached, so verdicts take up to three seconds longer: %s", error)
        self._reachable = False
