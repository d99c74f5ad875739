"""Time the commands, unusual submissions and a second worker. None of it needs a large course.

Run from the repository's root: python -m benchmarks.commands [--only PART ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import select

from benchmarks import kinds, page, workers
from benchmarks.deployment import DefaultSite, use_default_environment
from benchmarks.page import Target
from benchmarks.students import signed_in_browsers
from benchmarks.workload import SLUG, Work, mixed, right, wrong
from grader.bundled import EXERCISES
from grader.engine.building.folder import find_exercises
from grader.engine.building.outline import read_outline
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.accounts import tokens
from grader.store.models import User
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


def grade_many(folder: Path) -> dict[str, float]:
    """The seconds for each form of output."""
    works: dict[str, Work] = {f"{number}.py": work for number, work in enumerate(islice(mixed(), FILES))}
    written(folder, {name: work.source for name, work in works.items()})
    command = "grade", SLUG, *(folder / name for name in works)
    as_json, reports = run(*command, "--json", status=1)
    for work, report in zip(works.values(), reports.splitlines(), strict=True):
        work.check([case["verdict"] for case in json.loads(report)["cases"]])
    as_table, table = run(*command, status=1)
    for work, row in zip(works.values(), table.splitlines()[1:-2], strict=True):
        Work(work.source, ["failed" if "wrong" in work.verdicts else "passed"]).check(row.split()[1:2])
    return {"JSON": as_json, "a table": as_table}


def against_a_server(rounds: int, folder: Path, source: Path) -> dict[str, float]:
    with ExitStack() as stack:
        site = DefaultSite(stack, "embedded")
        signed_in_browsers(site, 1)
        [(user_id,)] = site.rows(select(User.id))
        student = Actor("Student", is_admin=False, user_id=user_id)
        own_token = tokens.create_personal_token(get_course(site.context, student, "starter"), name="editor")
        where = "--course", "starter", "--url", site.serve.url
        stack.enter_context(patch.dict(os.environ, GRADER_TOKEN=own_token))
        times = {"`grader submit`": median_of(rounds, "submit", SLUG, source, *where)}
        os.environ.update(GRADER_TOKEN=site.token, GRADER_DATA_DIR=str(site.context.settings.data_dir))
        times["`grader push --check`"] = median_of(rounds, "push", "--check", EXERCISES / SLUG, *where)
        times["`grader push`, an array of a million"] = run("push", folder / "million", *where)[0]
        times["`grader backup`, after that"] = run("backup", folder / "backup")[0]
    return times


def start_serve(data: Path) -> float:
    env = grader_environment(data_dir=data, bundled_homeworks=True)
    server = WatchedServe(data.with_suffix(".log"), env=env)
    start = time.perf_counter()
    with server:
        seconds = time.perf_counter() - start
        server.stop()
    return seconds


def measure(rounds: int) -> tuple[str, list[Target]]:
    with tempfile.TemporaryDirectory(prefix="grader-bench-") as name:
        folder = Path(name)
        files = {"right.py": right().source, "wrong.py": wrong().source, "prints.py": kinds.PRINTS}
        sources = written(folder / "sources", files)
        many = written(folder / "many", kinds.doubling(200, 10))
        million = written(folder / "million", kinds.doubling(1, 10**6))
        help_ = median_of(rounds, "--help")
        one = median_of(rounds, "grade", SLUG, sources / "right.py")
        one_wrong = median_of(rounds, "grade", SLUG, sources / "wrong.py", status=1)
        times = {
            "`grader grade`, printing": median_of(rounds, "grade", SLUG, sources / "prints.py"),
            "`grader grade`, 200 cases": median_of(rounds, "grade", many, many / "solution.py"),
            "`grader grade`, an array of a million": median_of(
                rounds, "grade", million, million / "solution.py"
            ),
        }
        times |= against_a_server(rounds, folder, sources / "right.py")
        rates = {form: FILES / seconds for form, seconds in grade_many(folder / "class").items()}
        start_serve(folder / "warming")
        first, later = (
            statistics.median(start_serve(folder / f"data-{number}") for number in range(rounds))
            for _ in range(2)
        )
    short = [each for each in find_exercises(EXERCISES) if each.name not in read_outline(EXERCISES).homeworks]
    times |= {f"`grader check`, {each.name}": run("check", each)[0] for each in short}
    targets = [
        page.under("`grader --help`, ms", 1000 * help_, 150),
        page.under("`grader grade` on one right file, ms", 1000 * one, 600),
        page.under("`grader grade` on one wrong file, ms", 1000 * one_wrong, 600),
        *(
            Target(f"`grader grade` on {FILES:,} files, as {form}: 250 a second", rate, rate >= 250)
            for form, rate in rates.items()
        ),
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
