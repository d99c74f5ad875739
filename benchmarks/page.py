"""Tables, and their place in docs/performance.md."""

import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

DOCS = Path(__file__).parent.parent / "docs"
CORES = len(os.sched_getaffinity(0))


class Target(NamedTuple):
    text: str
    measured: float
    met: bool


def under(text: str, measured: float, limit: float) -> Target:
    return Target(f"{text}: under {limit:,}", measured, measured < limit)


def machine() -> str:
    """Ask before the work starts, so that the load is that of other programs."""
    cpu = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    # On tmpfs a durable commit would cost nothing.
    disk = subprocess.check_output(["df", "--output=fstype", tempfile.gettempdir()], text=True).split()[-1]
    return (
        f"{CORES} cores ({cpu[1] if cpu else platform.machine()}), databases on {disk}, "
        f"Python {platform.python_version()}, numpy {np.__version__}, "
        f"load {os.getloadavg()[0]:.1f} at the start."
    )


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Markdown, padded so that it reads as well in a terminal. All but the first column align right."""
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    return "\n".join(
        f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])} |"
        for first, *others in (head, rule, *rows)
    )


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def outcome(met: bool) -> str:
    return "met" if met else "**missed**"


def targets_table(targets: list[Target]) -> str:
    rows = [[each.text, figure(each.measured), outcome(each.met)] for each in targets]
    return table(["Target", "Measured", ""], rows)


def write_section(name: str, text: str, file: str = "performance.md") -> None:
    path, start, end = DOCS / file, f"<!-- {name}:start -->", f"<!-- {name}:end -->"
    before, rest = path.read_text().split(start)
    path.write_text(f"{before}{start}\n{text}\n{end}{rest.split(end)[1]}")
