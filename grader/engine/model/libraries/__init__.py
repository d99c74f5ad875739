"""Turns libraries' objects into plain data and back. This runs in the sandbox, and never in the judge.

No library is imported to look at a value: if it is not loaded, the value cannot be one of its objects.
"""

from typing import Any

from grader.engine.model.libraries import arrays, dates, figures, frames
from grader.engine.model.plots import Plot
from grader.engine.model.records import ArrayLike, Record
from grader.engine.model.tables import Table
from grader.engine.model.times import TIMES

# By the top-level module of a class, or of one of its bases.
_CONVERTERS = {
    "pandas": frames.to_plain,
    "torch": arrays.from_torch,
    "scipy": arrays.from_scipy,
    "sympy": arrays.from_sympy,
    "matplotlib": figures.to_plain,
    "datetime": dates.to_plain,
    "numpy": dates.to_plain,
}


def to_plain(value: object) -> Any:
    """None for an object that nothing here stands for."""
    library = _library_of(value)
    return _CONVERTERS[library](value) if library else None


def is_one_way(value: object) -> bool:
    return _library_of(value) in ("matplotlib", "sympy")


def _library_of(value: object) -> str | None:
    modules = (str(kind.__module__).partition(".")[0] for kind in type(value).__mro__)
    return next((module for module in modules if module in _CONVERTERS), None)


def to_real(record: Record) -> Any:
    """What it holds is real already. A part of a table or a figure stays as it is, for its whole to use."""
    if isinstance(record, Table):
        return frames.to_real(record)
    if isinstance(record, Plot):
        return figures.to_real(record)
    if isinstance(record, ArrayLike):
        return arrays.to_real(record)
    return dates.to_real(record) if isinstance(record, TIMES) else record
