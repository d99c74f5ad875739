"""Compares two tables' columns, with numpy wherever their kinds allow it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.engine.comparing.closeness import Block, doubtful
from grader.engine.model.exercise import Tolerance
from grader.engine.model.tables import Column
from grader.engine.model.times import NANOSECONDS

Mask = NDArray[np.bool_]
Differ = Callable[[Any, Any, Tolerance], object]  # true where two plain values differ
_MISSING, _OTHER, _UNKNOWN_TEXT = -1, -2, -3


def wrong_cells(got: Column, want: Column, tolerance: Tolerance, differ: Differ) -> Mask:
    """The columns are of one length."""
    got, want = _uncoded(got), _uncoded(want)
    if _holds_objects(got) or _holds_objects(want):
        got_ids, want_ids = _text_ids(got, want)
        wrong, unsure = got_ids != want_ids, (got_ids == _OTHER) & (want_ids == _OTHER)
    else:
        got_missing, want_missing = _missing(got), _missing(want)
        present = ~(got_missing | want_missing)
        unequal = _unequal(got, want, tolerance) & present
        wrong, unsure = unequal | (got_missing != want_missing), np.zeros(len(want), bool)
        kinds = {got.values.dtype.kind, want.values.dtype.kind}
        if "c" in kinds and "b" not in kinds:
            unsure = unequal & ~np.isfinite(want.values)
        elif "f" in kinds and len(kinds) > 1:  # numpy rounds a large int to compare it with a float
            unsure = unequal & (np.abs(want.values.astype(float)) >= 2**52)
    if len(rows := np.flatnonzero(unsure)):
        pairs = zip(got.cells(rows), want.cells(rows), strict=True)
        wrong[rows] = [bool(differ(*pair, tolerance)) for pair in pairs]
    return np.asarray(wrong)


def sorting_keys(got: Column, want: Column, tolerance: Tolerance) -> tuple[Any, Any]:
    """Two keys for the cells of `got` followed by those of `want`.

    Cells that match share the first. The second, if there is one, orders those that share the first.
    """
    got, want = _uncoded(got), _uncoded(want)
    if _holds_objects(got) or _holds_objects(want):
        return np.concatenate(_text_ids(got, want)), None
    missing = np.concatenate([_missing(got), _missing(want)])
    values = np.concatenate([_magnitudes(got), _magnitudes(want)])
    values[missing] = 0
    if "c" in (got.values.dtype.kind, want.values.dtype.kind) or tolerance.rel > 0.5:
        return missing, values
    if "f" not in (got.values.dtype.kind, want.values.dtype.kind):
        return np.where(missing, -np.inf, values), None
    # Numbers share a key unless a gap that no tolerance could span lies between them.
    order = np.argsort(values)
    rising = np.clip(values[order], -1e300, 1e300)
    reach = 2 * (tolerance.abs + (tolerance.rel + 1e-15) * np.maximum(-rising[:-1], rising[1:]))
    keys = np.zeros(len(values), np.int64)
    keys[order[1:]] = np.cumsum(np.diff(rising) > reach)
    keys[missing] = _MISSING
    return keys, values


def _magnitudes(column: Column) -> Any:
    if column.kind not in ("timestamp", "duration"):
        return np.nan_to_num(column.values.real.astype(float))
    # Whole seconds and the rest apart, so that one time gives one float in any unit.
    seconds, rest = np.divmod(column.values.astype(np.int64), 10**9 // NANOSECONDS[column.unit])
    return seconds + rest * NANOSECONDS[column.unit] / 1e9


def _holds_objects(column: Column) -> bool:
    return column.kind in ("object", "coded")


def _uncoded(column: Column) -> Column:
    """Categories that are numbers or times, written out in each row."""
    known = column.categories
    if known is None or known.kind == "object" or not len(known):
        return column
    flat = known.take(column.values)
    return replace(flat, missing=_missing(flat) | (column.values < 0))


def _missing(column: Column) -> Mask:
    missing = np.zeros(len(column), bool) if column.missing is None else column.missing
    return missing | np.isnan(column.values) if column.values.dtype.kind in "fc" else missing


def _text_ids(got: Column, want: Column) -> tuple[Any, Any]:
    """A number for each cell, which equal strings share."""
    ids: dict[str, int] = {}
    want_ids = _ids(want, lambda text: ids.setdefault(text, len(ids)))
    return _ids(got, lambda text: ids.get(text, _UNKNOWN_TEXT)), want_ids


def _ids(column: Column, id_of: Callable[[str], int]) -> Any:
    if column.categories is not None:
        return np.append(_ids(column.categories, id_of), _MISSING)[column.values]
    if column.kind != "object":
        return np.where(_missing(column), _MISSING, _OTHER)
    ids = [
        id_of(cell)
        if type(cell) is str
        else _MISSING
        if cell is None or (type(cell) is float and math.isnan(cell))
        else _OTHER
        for cell in column.cells()
    ]
    return np.array(ids, np.int64)


def _unequal(got: Column, want: Column, tolerance: Tolerance) -> Any:
    def sort_of(column: Column) -> object:
        frequency = column.unit if column.kind == "period" else None
        return column.kind, column.values.dtype.kind == "b", column.offsets is None, frequency

    if sort_of(got) != sort_of(want):
        return np.ones(len(want), bool)
    if want.kind == "period" or want.values.dtype.kind == "b":
        return got.values != want.values
    if want.kind == "number":
        got_block, want_block = (Block(c.values, c.values.dtype.kind in "iu", ()) for c in (got, want))
        return doubtful(got_block, want_block, tolerance)
    fine, coarse = sorted((got, want), key=lambda column: NANOSECONDS[column.unit])
    whole, rest = np.divmod(fine.values.astype(np.int64), NANOSECONDS[coarse.unit] // NANOSECONDS[fine.unit])
    return (whole != coarse.values) | (rest != 0) | (got.offsets != want.offsets)
