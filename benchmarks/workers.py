"""One worker against two, the CPU time that a submission costs each server, and what follows from it."""

import os
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from sqlalchemy import text

from benchmarks import page
from benchmarks.deployment import STUDENTS, DefaultSite, Rest
from benchmarks.page import CORES, Target, figure
from benchmarks.timing import all_at_once, one_at_a_time
from benchmarks.workload import mixed
from tests.faults.site import children_of
from tests.fixtures.processes import Process

SECONDS = 3
CLIENTS = 4 * CORES
_SERVERS = ("`grader serve`", "Workers", "PostgreSQL", "Redis")
_CONNECTIONS = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")


def _cpu_ms(*processes: Process) -> float:
    """Of their whole families, with the children that have ended and been waited for."""
    ticks = 0
    for pid in set().union(*(process.family() for process in processes)):
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[11:15]))
    return 1000 * ticks / os.sysconf("SC_CLK_TCK")


def _burst(site: DefaultSite, rest: Rest, *workers: Process) -> dict[str, float]:
    all_at_once(rest, mixed(), CLIENTS, 1)
    servers = dict(zip(_SERVERS, ([site.serve], workers, [site.postgres], [site.redis]), strict=True))
    before = {name: _cpu_ms(*processes) for name, processes in servers.items()}
    graded, seconds = all_at_once(rest, mixed(), CLIENTS, SECONDS)
    used = {name: _cpu_ms(*processes) - before[name] for name, processes in servers.items()}
    return used | {"graded": graded, "seconds": seconds, "connections": site.rows(_CONNECTIONS)[0][0]}


def measure(rounds: int) -> tuple[str, list[Target]]:
    one: Counter[str] = Counter()
    two: Counter[str] = Counter()
    with ExitStack() as stack:
        rest = Rest(site := DefaultSite(stack, "scaled", "--concurrency", "1"))
        one_at_a_time(rest, mixed(), STUDENTS)
        for _ in range(rounds):
            one.update(_burst(site, rest, site.grader))
            with site.new_worker("second") as second:
                second.wait_for_output("Grading")  # Its check of the sandbox is over.
                second.wait_for(lambda: children_of(children_of([second.pid])), "its sandbox")
                two.update(_burst(site, rest, site.grader, second))
                second.stop()
        rest.check_stored()
    rows = [
        ["Graded each second", *(figure(each["graded"] / each["seconds"]) for each in (one, two))],
        *([f"CPU ms: {n}", *(figure(each[n] / each["graded"]) for each in (one, two))] for n in _SERVERS),
        ["Connections to PostgreSQL", *(figure(each["connections"] / rounds) for each in (one, two))],
    ]
    limits = [
        [name, f"{1000 * two['graded'] / two[name]:,.0f}", figure(two["Workers"] / two[name])]
        for name in _SERVERS
        if name != "Workers"
    ]
    tables = (
        page.table(["Scaled, with `--concurrency 1`", "One worker", "Two workers"], rows),
        page.table(["On paper, one core of", "Is full at, per second", "Busy worker cores by then"], limits),
    )
    return "\n\n".join(tables), []
