"""Grade many submissions through real processes, and fail unless what they hold stays flat.

Run from the repository's root: python -m benchmarks.soak [--scaled]
"""

import argparse
import contextlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx

from grader.bundled import EXERCISES
from tests.fixtures.processes import GRADER, Process, Serve, grader_environment, run_grader
from tests.fixtures.servers import Postgres, Redis, folder_of, ordinary_account

CLIENTS = 4
STUDENTS = 2000
ROUNDS = 20
METRICS_TOKEN = "for-this-soak-alone"
PATH = "/api/v1/courses/starter/exercises/sigmoid-relu/submissions?wait=60"

RIGHT = (EXERCISES / "sigmoid-relu" / "solution.py").read_text()
MIX = [
    *[(RIGHT, "passed")] * 4,
    ("def solve(xs):\n    return [[0.25, 1] for x in xs]\n", "failed"),
    ("def solve(xs):\n    return object()\n", "failed"),
    ("def solve(xs):\n    return 1 / 0\n", "failed"),
    ("import os\ndef solve(xs):\n    os._exit(1)\n", "failed"),
    (f"{RIGHT}\nquiet = solve\ndef solve(xs):\n    print('x' * 50_000)\n    return quiet(xs)\n", "passed"),
    ("def solve(xs:\n", "invalid"),
]
# These cost far more to grade, so each comes once in RARELY submissions.
RARE = [
    ("import ctypes\nctypes.string_at(0)\n", "invalid"),
    ("hoard = bytearray(2**32)\n", "invalid"),
    ("while True:\n    pass\n", "invalid"),
]
RARELY = 500


class Usage(NamedTuple):
    memory_mib: float
    descriptors: float
    processes: float
    threads: float


# Pools of threads and connections grow to their busiest moment, which may come late.
ALLOWED_GROWTH = Usage(memory_mib=8, descriptors=6, processes=1, threads=4)


class Deployment(NamedTuple):
    url: str
    token: str
    processes: list[Process]


@contextlib.contextmanager
def deployed(folder: Path, **settings: object) -> Iterator[Deployment]:
    settings |= {"data_dir": folder / "data", "metrics_token": METRICS_TOKEN}
    environment = grader_environment(**settings)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Serve(folder / "serve.log", env=environment))
        processes: list[Process] = [server]
        if "redis_url" in settings:
            worker = Process([GRADER, "worker"], folder / "worker.log", env=environment)
            processes.append(stack.enter_context(worker))
        token = run_grader("token", "create", "--name", "soak", **settings).stdout.strip()
        yield Deployment(server.url, token, processes)


def measure(processes: list[Process]) -> Usage:
    """The median of a few looks, since a child may be on its way in or out."""
    looks = []
    for _ in range(5):
        time.sleep(0.02)
        family = set().union(*(process.family() for process in processes))
        if not all(process.running for process in processes):
            raise RuntimeError("A server has ended.")
        # A parent's id also finds the children that have ended and were never reaped.
        ours = [each for each in _statuses() if family & {int(each["Pid"]), int(each["PPid"])}]
        looks.append(Usage(*map(sum, zip(*map(_usage, ours), strict=True))))
    return _median(looks)


def _statuses() -> Iterator[dict[str, str]]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            lines = Path(f"/proc/{pid}/status").read_text(errors="replace").split("\n")
            yield dict(line.split(":", 1) for line in lines if line)


def _usage(status: dict[str, str]) -> Usage:
    kib = sum(int(status.get(name, "0 kB").split()[0]) for name in ("RssAnon", "VmSwap"))
    descriptors = 0
    with contextlib.suppress(OSError):  # It has ended, or is a confined child, which only root may list.
        descriptors = len(os.listdir(f"/proc/{int(status['Pid'])}/fd"))
    return Usage(kib / 1024, descriptors, 1, int(status["Threads"]))


def _median(samples: list[Usage]) -> Usage:
    return Usage(*map(statistics.median, zip(*samples, strict=True)))


def soak(deployment: Deployment, submissions: int, rounds: int) -> Iterator[Usage]:
    """Gives the usage after each round, with the queue empty. Raises at a wrong verdict."""
    headers = {"Authorization": f"Bearer {deployment.token}"}
    client = httpx.Client(base_url=deployment.url, headers=headers, timeout=90, trust_env=False)

    def submit(number: int) -> None:
        rare = RARELY - 1 - number % RARELY
        source, verdict = RARE[rare] if rare < len(RARE) else MIX[number % len(MIX)]
        # No two are alike, so a cache with no bound would show.
        body = {"student": f"student-{number % STUDENTS}", "source": f"{source}# {number}\n"}
        answer = client.post(PATH, json=body, headers={"Idempotency-Key": str(number)})
        if answer.status_code != 201 or (answer.json()["report"] or {}).get("verdict") != verdict:
            raise RuntimeError(f"Submission {number} should be {verdict}, but got {answer.text}")

    with client, ThreadPoolExecutor(CLIENTS) as pool:
        for done in range(rounds):
            list(pool.map(submit, range(submissions * done // rounds, submissions * (done + 1) // rounds)))
            client.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).raise_for_status()
            client.get("/readyz").raise_for_status()
            yield measure(deployment.processes)


def growth(samples: list[Usage]) -> Usage:
    """From the second quarter to the last. Caches fill during the first."""
    quarter = len(samples) // 4
    early, late = _median(samples[quarter : 2 * quarter]), _median(samples[-quarter:])
    return Usage(*(after - before for before, after in zip(early, late, strict=True)))


def not_flat(samples: list[Usage]) -> set[str]:
    limits = zip(Usage._fields, growth(samples), ALLOWED_GROWTH, strict=True)
    return {name for name, grown, allowed in limits if grown > allowed}


def _print_row(label: object, usage: Usage, note: str = "") -> None:
    memory, *counts = usage
    print(f"{label:>12}{memory:12.1f}", *(f"{count:11.0f}" for count in counts), note, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=20_000)
    parser.add_argument("--scaled", action="store_true", help="use PostgreSQL, Redis and `grader worker`")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.upper().startswith("GRADER_")]:
        del os.environ[name]  # They may name a real deployment.

    samples = []
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="grader-soak-")))
        settings = {}
        if options.scaled:
            postgres = stack.enter_context(Postgres(stack.enter_context(folder_of(ordinary_account()))))
            settings["database_url"] = postgres.create_database("soak")
            settings["redis_url"] = stack.enter_context(Redis(folder)).url
        deployment = stack.enter_context(deployed(folder, **settings))
        print("".join(f"{name:>12}" for name in ("submissions", *Usage._fields)))
        started = time.monotonic()
        for done, usage in enumerate(soak(deployment, options.submissions, ROUNDS), 1):
            samples.append(usage)
            _print_row(options.submissions * done // ROUNDS, usage, f"{time.monotonic() - started:6.0f} s")
    _print_row("growth", growth(samples))
    _print_row("allowed", ALLOWED_GROWTH)
    grown = not_flat(samples)
    print(f"Not flat: {', '.join(sorted(grown))}" if grown else "Flat, and every verdict was right.")
    return 1 if grown else 0


if __name__ == "__main__":
    sys.exit(main())
