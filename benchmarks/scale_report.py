"""The large course's figures, as Markdown."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmarks.page import figure, outcome, table
from benchmarks.scale_marking import MOVE_MS, Marked
from benchmarks.scale_pages import Visit
from benchmarks.scale_seed import Size

SLOWEST_SHOWN = 12
PAGE_MS, EXPORT_SECONDS, REGRADE_RATE = 200, 3, 150
SUBMIT_MARGIN = 0.15  # for noise
MOST_GROWTH = 15  # Ten is in proportion, and the square would be a hundred. The rest is for noise.


class Page(NamedTuple):
    fastest: float
    p95: float
    statements: int


class Measured(NamedTuple):
    size: Size
    pages: dict[Visit, Page]
    peak_bytes: dict[Visit, int]
    tasks: dict[Visit | str, float]  # in seconds. The visits are exports.
    first_rows: float  # the share of the CSV export's time that passes before its first student comes
    submit_seconds: tuple[float, float] | None  # on an empty database, and on this one
    regrades_a_second: float | None
    marked: Marked | None


def report(machine: str, measured: Mapping[str, Sequence[Measured]]) -> str:
    """`measured` has a tenth and the full size, for each database."""
    tenth, full = next(iter(measured.values()))
    students, exercises, submissions = full.size
    outcomes = [
        {target: f"{text}, {outcome(met)}" for target, (text, met) in _outcomes(*sizes).items()}
        for sizes in measured.values()
    ]
    growth = {visit: peak / tenth.peak_bytes[visit] for visit, peak in full.peak_bytes.items()}
    slowed = max(full.pages, key=lambda visit: full.pages[visit].fastest / tenth.pages[visit].fastest)
    most, export = max(growth, key=growth.get), list(full.peak_bytes)[-1]
    return "\n\n".join(
        [
            f"{students:,} students, {exercises} exercises and {submissions:,} submissions. {machine}",
            table(
                ["Target", *measured],
                [[row, *(each.get(row, "") for each in outcomes)] for row in outcomes[0]],
            ),
            f"From a tenth, time on {next(iter(measured))} grows most for {slowed}. "
            f"Peak memory grows most for {most}: {growth[most]:.1f} times, "
            f"to {full.peak_bytes[most] / 1e6:.1f} MB. The CSV export's grows {growth[export]:.1f} times, "
            f"to {full.peak_bytes[export] / 1e6:.1f} MB.",
            f"The slowest of {len(full.pages)} pages and lists, with p95 in ms:",
            _pages({name: sizes[-1] for name, sizes in measured.items()}, full.peak_bytes),
            "Exports and tasks, in seconds:",
            _tasks(measured),
        ]
    )


def all_met(measured: Mapping[str, Sequence[Measured]]) -> bool:
    return all(met for sizes in measured.values() for _, met in _outcomes(*sizes).values())


def _outcomes(tenth: Measured, full: Measured) -> dict[str, tuple[str, bool]]:
    pages = [(tenth.pages[visit], page) for visit, page in full.pages.items()]
    slowest = max(page.p95 for _, page in pages)
    more = sum(large.statements > small.statements for small, large in pages)
    growths = {
        "A page's time": [large.fastest / small.fastest for small, large in pages],
        "An export's or task's time": [seconds / tenth.tasks[task] for task, seconds in full.tasks.items()],
        "Peak memory": [peak / tenth.peak_bytes[visit] for visit, peak in full.peak_bytes.items()],
    }
    export = max(seconds for task, seconds in full.tasks.items() if isinstance(task, Visit))
    (empty, here), rate = full.submit_seconds, full.regrades_a_second
    return {
        f"Every page and list: p95 under {PAGE_MS} ms": (figure(slowest * 1000), slowest * 1000 < PAGE_MS),
        "Pages with more statements than at a tenth: none": (str(more), not more),
        **{
            f"{what}, over a tenth's: {MOST_GROWTH} times at most": (
                figure(max(each)),
                max(each) <= MOST_GROWTH,
            )
            for what, each in growths.items()
            if each
        },
        f"Every export: under {EXPORT_SECONDS} s": (figure(export), export < EXPORT_SECONDS),
        "The CSV export's first row: within half its time": (f"{full.first_rows:.0%}", full.first_rows < 0.5),
        f"Submitting, in ms: within {SUBMIT_MARGIN:.0%} of an empty database": (
            f"{figure(here * 1000)} against {figure(empty * 1000)}",
            here <= empty * (1 + SUBMIT_MARGIN),
        ),
        f"Regrading {full.size.students:,}: {REGRADE_RATE} a second": (figure(rate), rate >= REGRADE_RATE),
        f"Marking, from one answer to the next: p95 under {MOVE_MS} ms": (
            f"{figure(full.marked.p95 * 1000)} ({figure(full.marked.p95_cpu * 1000)} of CPU)",
            full.marked.p95 * 1000 < MOVE_MS,
        ),
    }


def _pages(full: Mapping[str, Measured], peak_bytes: Mapping[Visit, int]) -> str:
    """Each address once, with its slowest query and role."""
    pages = [each.pages for each in full.values()]
    worst: dict[str, Visit] = {}
    for visit in sorted(pages[0], key=lambda visit: -max(each[visit].p95 for each in pages)):
        worst.setdefault(visit.rule, visit)
    rows = [
        [
            str(visit),
            *(figure(each[visit].p95 * 1000) for each in pages),
            str(max(each[visit].statements for each in pages)),
            f"{peak_bytes[visit] / 1e6:.1f}",
        ]
        for visit in list(worst.values())[:SLOWEST_SHOWN]
    ]
    return table(["", *full, "Statements", "Peak MB"], rows)


def _tasks(measured: Mapping[str, Sequence[Measured]]) -> str:
    columns = [size.tasks for sizes in measured.values() for size in reversed(sizes)]
    rows = [
        [str(task), *(figure(each[task]) if task in each else "" for each in columns)] for task in columns[1]
    ]
    return table(["", *(heading for name in measured for heading in (name, "a tenth"))], rows)
