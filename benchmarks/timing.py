"""Latency and throughput of anything that grades. Verdicts are checked after the clock has stopped."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from itertools import islice
from typing import Any, Protocol

from benchmarks.workload import Work

Send = Callable[[str], Any]


class Contender(Protocol):
    def client(self) -> AbstractContextManager[Send]:
        """Gives a function, for one thread, from a source to the answer."""

    def verdicts(self, answer: Any) -> list[str]: ...


def one_at_a_time(contender: Contender, works: Iterator[Work], count: int) -> list[float]:
    """The seconds that each took. Each is sent as soon as the one before is answered."""
    seconds, answers = [], []
    with contender.client() as send:
        for work in islice(works, count):
            start = time.perf_counter()
            answers.append((work, send(work.source)))
            seconds.append(time.perf_counter() - start)
    _check(contender, answers)
    return seconds


def all_at_once(
    contender: Contender, works: Iterator[Work], clients: int, seconds: float
) -> tuple[int, float]:
    """How many were graded, and in how many seconds, counting those still on their way at the end."""
    answers: list[tuple[Work, Any]] = []

    def keep_sending(send: Send) -> None:
        while time.perf_counter() < start + seconds:
            work = next(works)
            answers.append((work, send(work.source)))

    with ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        senders = [stack.enter_context(contender.client()) for _ in range(clients)]
        start = time.perf_counter()
        list(pool.map(keep_sending, senders))
        elapsed = time.perf_counter() - start
    _check(contender, answers)
    return len(answers), elapsed


def _check(contender: Contender, answers: list[tuple[Work, Any]]) -> None:
    for work, answer in answers:
        work.check(contender.verdicts(answer))
