"""A deadline: 1,000 students submit within 10 s, and one in twenty sends a loop or a sleep. Fifty more send
right code that needs half a second. Afterwards, one needs three seconds, while quick ones keep coming.

Run from the repository's root: python -m benchmarks.rush [--mode MODE] [--interface INTERFACE]
"""

import argparse
import os
import random
import resource
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from sqlalchemy import select

from benchmarks.students import EXERCISE, Browser, Lms, signed_in_browsers
from grader.store.models import Result, Submission
from tests.faults.load import RIGHT, WRONG
from tests.faults.site import MODES, Site, running_site

INTERFACES = ("api", "pages")
TARGET_SECONDS = 5
HEAVY_TARGET_SECONDS = 25
LONG_TARGET_SECONDS = 9
PAGE_TARGET_SECONDS = 2
PATIENCE_SECONDS = 600
LOOP = "def solve(xs):\n    while True:\n        pass\n"
SLEEP = "import time\ndef solve(xs):\n    time.sleep(3600)\n"
COMPUTING = """import time
left = {seconds}
right = solve
def solve(xs):
    global left
    end, left = time.process_time() + min(left, 0.6), max(0, left - 0.6)
    while time.process_time() < end:
        pass
    return right(xs)
"""
HEAVY, LONG = (RIGHT + COMPUTING.format(seconds=seconds) for seconds in (0.5, 3))


@dataclass
class Student:
    client: Browser | Lms
    source: str
    verdict: str
    sent_at: float = 0
    answered_after: float = 0
    seen_after: float = 0

    @property
    def kind(self) -> str:
        if self.source.startswith((LOOP, SLEEP)):
            return "endless"
        return "heavy" if self.source.startswith(HEAVY) else "quick"

    def act(self, at: float) -> None:
        time.sleep(max(0, at - time.time()))
        self.sent_at = at  # A late start counts against the server.
        pause = self.client.submit(self.source)
        self.answered_after = time.time() - at
        while pause:
            if time.time() - at > PATIENCE_SECONDS:
                raise TimeoutError("no verdict")
            time.sleep(pause - 1)  # The look itself may be held for longer than that second.
            asked_at = time.time()
            if pause := self.client.look():
                time.sleep(max(0, asked_at + 1 - time.time()))
        self.seen_after = time.time() - at


def work_of(number: int, count: int) -> tuple[str, str]:
    if number >= count:
        return f"{HEAVY}# {number}\n", "passed"
    source, verdict = (WRONG, "failed") if number % 3 == 0 else (RIGHT, "passed")
    if number % 20 == 0:
        source, verdict = LOOP if number % 40 else SLEEP, "failed"
    return f"{source}# {number}\n", verdict


def browse(browser: Browser, done: threading.Event) -> list[float]:
    """Someone who only reads the lesson, on a new connection each time."""
    seconds: list[float] = []
    while not seconds or not done.wait(0.25):
        began = time.monotonic()
        browser.request("GET", EXERCISE)
        seconds.append(time.monotonic() - began)
        browser.connection.close()
    return seconds


def rush(site: Site, interface: str, count: int, seconds: float) -> bool:
    everyone = count + count // 20
    reader, *browsers = signed_in_browsers(site, 1 + (everyone if interface == "pages" else 0))
    clients = browsers or [Lms(site, f"student-{number}") for number in range(everyone)]
    students = [Student(client, *work_of(number, count)) for number, client in enumerate(clients)]
    moments, done = random.Random(0), threading.Event()
    start = time.time() + 2
    with ThreadPoolExecutor(everyone + 1) as pool:
        acts = [pool.submit(student.act, start + moments.uniform(0, seconds)) for student in students]
        time.sleep(max(0, start - time.time()))
        pages = pool.submit(browse, reader, done)
        for student, act in zip(students, acts, strict=True):
            if student.kind == "quick":
                act.exception()
        done.set()
    if failures := [failure for act in [*acts, pages] if (failure := act.exception())]:
        print(f"{len(failures)} students met a failure, such as {failures[0]!r}")
        return False

    results = site.rows(select(Submission.source, Result.verdict, Result.graded_at).outerjoin(Result))
    graded_at = {row.source.decode(): row.graded_at for row in results}
    stored = Counter((row.source.decode(), row.verdict) for row in results)
    if stored != Counter((student.source, student.verdict) for student in students):
        print("The stored results are not one right verdict for each student.")
        return False

    def stored_after(kind: str) -> list[float]:
        those = (each for each in students if each.kind == kind)
        return [graded_at[each.source].timestamp() - each.sent_at for each in those]

    print(f"{'seconds from sending':28}{'median':>8}{'p95':>8}{'most':>8}")
    show("submission answered", [student.answered_after for student in students])
    verdict_p95 = show("quick verdict stored", stored_after("quick"))
    show("quick verdict seen", [student.seen_after for student in students if student.kind == "quick"])
    heavy_p95 = show("0.5 s verdict stored", stored_after("heavy"))
    show("loop or sleep stored", stored_after("endless"))
    page_p95 = show("lesson page, meanwhile", pages.result())
    return (
        verdict_p95 <= TARGET_SECONDS
        and heavy_p95 <= HEAVY_TARGET_SECONDS
        and page_p95 <= PAGE_TARGET_SECONDS
    )


def long_among_quick(site: Site) -> bool:
    """Ten quick submissions come every 2 s, for as long as the long one may take."""
    long = Student(Lms(site, "long"), LONG, "passed")
    start = time.time() + 0.5
    with ThreadPoolExecutor(51) as pool:
        acts = [pool.submit(long.act, start)]
        for number in range(50):
            quick = Student(Lms(site, f"quick-{number}"), RIGHT, "passed")
            acts.append(pool.submit(quick.act, start + 0.2 + 2 * (number // 10)))
    for act in acts:
        act.result()
    query = (
        select(Result.verdict, Result.graded_at).join(Submission).where(Submission.source == LONG.encode())
    )
    ((verdict, graded_at),) = site.rows(query)
    return (
        show("3 s verdict stored", [graded_at.timestamp() - start]) <= LONG_TARGET_SECONDS
        and verdict == "passed"
    )


def show(name: str, seconds: list[float]) -> float:
    p95 = sorted(seconds)[int(0.95 * len(seconds))]
    print(f"{name:28}{statistics.median(seconds):8.2f}{p95:8.2f}{max(seconds):8.2f}", flush=True)
    return p95


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=MODES, help="both by default")
    parser.add_argument("--interface", choices=INTERFACES, help="both by default")
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # a connection for each student
    met = True
    for mode in [options.mode] if options.mode else MODES:
        for interface in [options.interface] if options.interface else INTERFACES:
            print(
                f"\n{mode}, {interface}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}"
            )
            with running_site(mode) as site:
                met &= rush(site, interface, options.students, options.seconds)
                met &= long_among_quick(site)
    print(
        f"\nTarget, no failure, a p95 of {TARGET_SECONDS} s to a quick verdict, {HEAVY_TARGET_SECONDS} s to "
        f"a 0.5 s one and {PAGE_TARGET_SECONDS} s to a page, and {LONG_TARGET_SECONDS} s to the 3 s one: "
        f"{'met' if met else 'missed'}"
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
