"""Whether a returned value matches the expected one and, if not, where they first differ."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from grader.engine.comparing.closeness import Block, as_block, doubtful, numbers_match
from grader.engine.comparing.pairing import first_unpaired, identity
from grader.engine.model.exercise import Tolerance
from grader.engine.model.plots import Plot
from grader.engine.model.tables import Table
from grader.engine.model.times import Interval
from grader.engine.model.values import NUMBERS, SEQUENCES, SETS, Opaque, items_of

# Below this many items, a loop is quicker than setting numpy up.
_WORTH_NUMPY = 16


@dataclass(frozen=True)
class Difference:
    """`got` and `want` are the parts at `path`, or just the key or item that is missing or extra."""

    kind: Literal["type", "length", "value", "missing", "extra", "within"]
    got: Any
    want: Any
    path: tuple[Any, ...] = ()
    detail: str = ""  # within a table or figure; completes "returned a DataFrame in which ..."

    def under(self, *steps: object) -> "Difference":
        return replace(self, path=(*steps, *self.path))


def compare(got: object, want: object, tolerance: Tolerance) -> Difference | None:
    """Both values are as the codec decodes them."""
    in_order = compare_in_order(got, want, tolerance)
    if in_order is None or tolerance.order == "exact" or not in_order.path or not isinstance(want, SEQUENCES):
        return in_order
    return _differ_in_any_order(got, want, tolerance)


def compare_in_order(got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    got_type, want_type = type(got), type(want)
    if want_type in NUMBERS and got_type in NUMBERS:
        return None if numbers_match(got, want, tolerance) else Difference("value", got, want)
    if want_type in SEQUENCES and got_type in SEQUENCES:
        if tolerance.types == "exact" and got_type is not want_type:
            return Difference("type", got, want)
        return _differ_as_sequences(got, want, tolerance)
    if (want_type in SETS and got_type in SETS) or got_type is want_type is dict:
        return _differ_by_key(got, want, tolerance)
    if got_type is not want_type or got_type is Opaque:
        return Difference("type", got, want)
    if want_type is Table or want_type is Plot:
        return _differ_within(got, want, tolerance)
    if want_type is Interval:
        ends = ([each.left, each.right, each.closed] for each in (got, want))
        return Difference("value", got, want) if compare_in_order(next(ends), next(ends), tolerance) else None
    return None if got == want else Difference("value", got, want)


def _differ_within(got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    from grader.engine.comparing import (
        figures,
        tables,
    )  # Few exercises need them, so no start waits for them.

    if type(want) is Plot:
        detail = figures.figure_difference(got, want, tolerance, compare_in_order)
    elif got.is_series != want.is_series:
        return Difference("type", got, want)
    else:
        detail = tables.TablePair(got, want, tolerance, compare_in_order).difference()
    return Difference("within", got, want, detail=detail) if detail else None


def _differ_as_sequences(got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    if len(got) != len(want):
        return Difference("length", got, want)
    if type(got) is type(want) is np.ndarray and got.dtype.kind == want.dtype.kind in "bSU":
        if got.shape == want.shape:
            return _first_of(got != want, got, want, tolerance)
    elif blocks := _blocks(got, want, tolerance):
        return _first_of(doubtful(*blocks, tolerance), got, want, tolerance)
    for index, (got_item, want_item) in enumerate(zip(items_of(got), items_of(want), strict=True)):
        if difference := compare_in_order(got_item, want_item, tolerance):
            return difference.under(index)
    return None


def _blocks(got: Any, want: Any, tolerance: Tolerance) -> tuple[Block, Block] | None:
    if (want.size if type(want) is np.ndarray else len(want)) < _WORTH_NUMPY:
        return None
    if not (wanted := as_block(want)) or not (given := as_block(got)):
        return None
    same_types = given.containers == wanted.containers and all(len(c) == 1 for c in given.containers)
    if given.values.shape != wanted.values.shape or (tolerance.types == "exact" and not same_types):
        return None
    return given, wanted


def _first_of(marked: Any, got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    for position in np.flatnonzero(marked):
        path = tuple(map(int, np.unravel_index(position, marked.shape)))
        if difference := compare_in_order(item_at(got, path), item_at(want, path), tolerance):
            return difference.under(*path)
    return None


def item_at(value: Any, path: tuple[int, ...]) -> Any:
    for index in path:
        value = value[index]
    return value.item() if isinstance(value, np.generic) else value


def _differ_by_key(got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    got_keys = {identity(key): key for key in got}
    want_keys = {identity(key): key for key in want}
    for same, key in want_keys.items():
        if same not in got_keys:
            return Difference("missing", None, key)
    for same, key in got_keys.items():
        if same not in want_keys:
            return Difference("extra", key, None)
    if len(got) != len(want):  # several NaN keys share one identity
        return Difference("length", got, want)
    if isinstance(want, dict):
        for same, key in want_keys.items():
            if difference := compare_in_order(got[got_keys[same]], want[key], tolerance):
                return difference.under(key)
    return None


def _differ_in_any_order(got: Any, want: Any, tolerance: Tolerance) -> Difference | None:
    blocks = _blocks(got, want, tolerance)
    if blocks and _sorting_pairs_best(*blocks, tolerance):
        given, wanted = (np.sort(block.values) for block in blocks)
        difference = compare_in_order(given, wanted, tolerance)
        if difference is None:
            return None
        # At the first gap, the smaller side is the one left without a partner.
        if difference.got < difference.want:
            return Difference("extra", difference.got, None)
        return Difference("missing", None, difference.want)
    got_items, want_items = list(items_of(got)), list(items_of(want))
    index = first_unpaired(
        got_items, want_items, tolerance, lambda g, w: not compare_in_order(g, w, tolerance)
    )
    return None if index is None else Difference("missing", None, want_items[index])


def _sorting_pairs_best(got: Block, want: Block, tolerance: Tolerance) -> bool:
    """True where both ends of the allowed range rise with the expected value, so no pairs cross."""
    if want.values.ndim != 1 or "c" in (got.values.dtype.kind, want.values.dtype.kind):
        return False
    for block in (got, want):
        # Ints from a list are held as floats, which sorting would not turn back.
        if block.is_int is not False and block.values.dtype.kind == "f":
            return False
    return tolerance.rel <= 1
