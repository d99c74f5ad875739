"""Where the embedded server and its sandboxes run, on a host with two CPUs.

The server's threads share one interpreter lock, which is far cheaper to hand over within one CPU. And the
kernel tends to wake the warm parent on the CPU that asked, where its forks hold up the asker.
A larger host is left to the kernel: there, a server that cannot move would leave CPUs idle.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from grader.engine.sandbox import libc

# Both are empty, and nothing is moved, until `settle`.
_home: set[int] = set()
_others: set[int] = set()


def settle() -> None:
    """Keep this thread, and those that it starts, on its present CPU. Sandboxes get the other."""
    allowed, here = os.sched_getaffinity(0), libc.call("sched_getcpu")
    if len(allowed) == 2:
        _home.add(here)
        _others.update(allowed - _home)
        _move(0, _home)


def is_settled() -> bool:
    return bool(_home)


def keep_aside(pid: int) -> None:
    _move(pid, _others)


def set_free(pid: int) -> None:
    """For code that runs long, or there would be a CPU that it could never use."""
    _move(pid, _home | _others)


@contextmanager
def away_from_home() -> Iterator[None]:
    """For long work that does not hold the interpreter lock."""
    set_free(0)
    try:
        yield
    finally:
        _move(0, _home)


def _move(pid: int, cpus: set[int]) -> None:
    if cpus:
        with suppress(OSError):  # The process has ended, or a container has been given other CPUs.
            os.sched_setaffinity(pid, cpus)
