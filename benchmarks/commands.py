"""Time the commands, unusual submissions and a second worker. None of it needs a large course.

Run from the repository's root: python -m benchmarks.commands [--only PART ...]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

from benchmarks import kinds, page, workers
from benchmarks.deployment import use_default_environment
from benchmarks.page import Target
from benchmarks.workload import SLUG, Work, mixed, right, wrong
from grader.authoring.folder import find_exercises
from grader.bundled import EXERCISES
from tests.fixtures.processes import GRADER, Serve, grader_environment

FILES = 2000


class WatchedServe(Serve):
    def ready(self) -> bool:
        """httpx would take CPU from the start that is being timed."""
        with suppress(OSError), closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        return False


def run(*arguments: object, status: int = 0) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([GRADER, *map(str, arguments)], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(f"grader {arguments[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return seconds, done.stdout


def median_of(rounds: int, *arguments: object, status: int = 0) -> float:
    run(*arguments, status=status)  # fills the caches of pages and bytecode
    return statistics.median(run(*arguments, status=status)[0] for _ in range(rounds))


def written(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def grade_many(folder: Path) -> float:
    works: dict[str, Work] = {f"{number}.py": work for number, work in enumerate(islice(mixed(), FILES))}
    written(folder, {name: work.source for name, work in works.items()})
    seconds, reports = run("grade", SLUG, *(folder / name for name in works), "--json", status=1)
    for work, report in zip(works.values(), reports.splitlines(), strict=True):
        work.check([case["verdict"] for case in json.loads(report)["cases"]])
    return seconds


def start_serve(data: Path) -> float:
    server = WatchedServe(data.with_suffix(".log"), env=grader_environment(data_dir=data))
    start = time.perf_counter()
    with server:
        seconds = time.perf_counter() - start
        server.stop()
    return seconds


def measure(rounds: int) -> tuple[str, list[Target]]:
    with tempfile.TemporaryDirectory(prefix="grader-bench-") as name:
        folder = Path(name)
        sources = written(folder / "sources", {"right.py": right().source, "wrong.py": wrong().source})
        many = written(folder / "many", kinds.doubling(200, 10))
        million = written(folder / "million", kinds.doubling(1, 10**6))
        help_ = median_of(rounds, "--help")
        one = median_of(rounds, "grade", SLUG, sources / "right.py")
        one_wrong = median_of(rounds, "grade", SLUG, sources / "wrong.py", status=1)
        times = {
            "`grader grade`, 200 cases": median_of(rounds, "grade", many, many / "solution.py"),
            "`grader grade`, an array of a million": median_of(
                rounds, "grade", million, million / "solution.py"
            ),
        }
        rate = FILES / grade_many(folder / "class")
        start_serve(folder / "warming")
        first, later = (
            statistics.median(start_serve(folder / f"data-{number}") for number in range(rounds))
            for _ in range(2)
        )
    times |= {f"`grader check`, {each.name}": run("check", each)[0] for each in find_exercises(EXERCISES)}
    targets = [
        page.under("`grader --help`, ms", 1000 * help_, 150),
        page.under("`grader grade` on one right file, ms", 1000 * one, 600),
        page.under("`grader grade` on one wrong file, ms", 1000 * one_wrong, 600),
        Target(f"`grader grade` on {FILES:,} files, per second: 250 or more", rate, rate >= 250),
        page.under("`grader serve` ready, first start, ms", 1000 * first, 2000),
        page.under("`grader serve` ready, later start, ms", 1000 * later, 2000),
    ]
    return page.table(
        ["Command", "ms"], [[name, page.figure(1000 * s)] for name, s in times.items()]
    ), targets


PARTS = {"kinds": kinds.measure, "commands": measure, "workers": workers.measure}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, help="these parts, and write nothing")
    # More would take a signed-in student past the rate limit.
    parser.add_argument("--rounds", type=int, choices=range(1, 51), metavar="1..50", default=7)
    options = parser.parse_args()
    use_default_environment()
    met = True
    machine = page.machine()
    for part in options.only or PARTS:
        tables, targets = PARTS[part](options.rounds)
        text = "\n\n".join([tables, *([page.targets_table(targets)] if targets else []), machine])
        print(text, end="\n\n", flush=True)
        if not options.only:
            page.write_section(part, text)
        met &= all(target.met for target in targets)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
