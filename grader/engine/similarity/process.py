"""Compares in a process of its own, with a low priority and bounded time and memory.

In a thread of the server, the work would hold the interpreter lock that grading needs.
"""

import os
import resource
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

import msgpack

from grader.engine.hand_in.files import HandIn
from grader.engine.sandbox import cpus
from grader.engine.similarity.fingerprints import code_of
from grader.engine.similarity.pairs import Pair, Work, similar_pairs
from grader.engine.similarity.passages import Passage

CPU_SECONDS = 600
MEMORY_BYTES = 2 * 2**30
_NICENESS = 15
_PULSE_SECONDS = 0.5


class ComparisonFailed(Exception):
    """Its text is for the log."""


def compare_apart(
    works: Iterable[tuple[bytes, int, bool]], given: list[str], pulse: Callable[[], None]
) -> list[Pair]:
    """Each work is a packed hand-in, and the rest of a `Work`. `pulse` is called often, and may raise."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=output, env=environment) as child,
    ):
        assert child.stdin
        cpus.set_free(child.pid)
        try:
            with child.stdin, suppress(BrokenPipeError):
                for message in chain([given], works):
                    _send(child.stdin.fileno(), msgpack.packb(message, unicode_errors="replace"), pulse)
            while child.poll() is None:
                pulse()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_PULSE_SECONDS)
        finally:
            child.kill()
        if child.returncode:
            raise ComparisonFailed(f"Its process ended with the status {child.returncode}.")
        output.seek(0)
        rows = msgpack.unpackb(output.read())
    return [Pair(a, b, similarity, [Passage(*each) for each in found]) for a, b, similarity, found in rows]


def _send(pipe: int, data: bytes, pulse: Callable[[], None]) -> None:
    """On a busy machine, the process may not read for a long while."""
    os.set_blocking(pipe, False)
    rest, poll = memoryview(data), select.poll()
    poll.register(pipe, select.POLLOUT)
    while rest:
        pulse()
        if poll.poll(1000 * _PULSE_SECONDS):
            rest = rest[os.write(pipe, rest) :]


def _main() -> None:
    os.nice(_NICENESS)
    for limit, most in (resource.RLIMIT_CPU, CPU_SECONDS), (resource.RLIMIT_AS, MEMORY_BYTES):
        with suppress(ValueError):  # The operator's own limit is lower.
            resource.setrlimit(limit, (most, most))
    messages = msgpack.Unpacker(sys.stdin.buffer)
    given = next(messages)
    works = (Work(code_of(HandIn.unpack(source)), *rest) for source, *rest in messages)
    sys.stdout.buffer.write(msgpack.packb(similar_pairs(works, given)))


if __name__ == "__main__":
    _main()
