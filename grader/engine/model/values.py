"""Plain data: the only values that cross the sandbox's wall."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from grader.engine.model.plots import Layer, Panel, Plot, PlotAxis
from grader.engine.model.records import ArrayLike
from grader.engine.model.tables import Column, Table

MAX_DEPTH = 100
MAX_STORED_BYTES = 32 * 2**20

NUMBERS = (int, float, complex)
SEQUENCES = (list, tuple, np.ndarray)
SETS = (set, frozenset)
PARTS = (Column, Panel, PlotAxis, Layer)  # which stand only within their wholes
_RECORDS = (Table, Plot, ArrayLike, *PARTS)
_CONTAINERS = (*SEQUENCES, *SETS, dict, *_RECORDS)


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. It matches nothing."""

    type_name: str


class Unacceptable(Exception):
    """A value past a limit. The text completes the sentence "The result ..."."""


def too_large() -> Unacceptable:
    return Unacceptable("is far too large")


def too_deep() -> Unacceptable:
    return Unacceptable(f"contains itself, or is nested more than {MAX_DEPTH} levels deep")


def reply_limit(expected_bytes: int) -> int:
    """The most bytes that a result may take, given the size of the expected one."""
    return 2**20 + 16 * expected_bytes


class Allowance(NamedTuple):
    """How much decoding a result may ask for, counted as it is encoded."""

    containers: int = 128
    items: int = 1024  # in all the containers together
    keys: int = 256  # of dicts and sets


def largest_allowance(expected_bytes: int) -> Allowance:
    """For where any value may be right, as under a checker."""
    most = 2**20 + expected_bytes
    return Allowance(most, reply_limit(expected_bytes), 10_000 + expected_bytes // 2)


def allowance_for(models: Iterable[object]) -> Allowance:
    """Enough for whatever could match one of these values, in any mix of lists, tuples and arrays."""
    containers = items = keys = 0
    least = Allowance()
    for level, kinds in chain.from_iterable(levels(model, reply_limit(MAX_STORED_BYTES)) for model in models):
        items += len(level)
        if kinds <= {list, tuple}:
            containers += len(level)
        elif not kinds.isdisjoint(_CONTAINERS):
            for item in level:
                if type(item) is np.ndarray:
                    containers += sum(math.prod(item.shape[:axis]) for axis in range(item.ndim))
                    items += item.size
                elif isinstance(item, _RECORDS):
                    containers += 2
                    # Room for columns or curves too many, so that the feedback can name them.
                    least = Allowance(containers=2048, items=50_000)
                elif isinstance(item, (*SEQUENCES, *SETS, dict)):
                    containers += 1
                    keys += 0 if isinstance(item, SEQUENCES) else len(item)
    # An array of objects takes the most: three lists, which hold its tag and shape as well as its items.
    return Allowance(
        least.containers + 3 * containers, least.items + 2 * items + 8 * containers, least.keys + 2 * keys
    )


def levels(value: object, max_items: int) -> Iterator[tuple[list[Any], set[type]]]:
    """Yield the items at each depth, with their types. Refuses a value that is too deep or too large."""
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH + 1):
        kinds = set(map(type, level))
        yield level, kinds
        containers = {kind for kind in kinds if issubclass(kind, _CONTAINERS)}
        if not containers:
            return
        groups = level if kinds <= {list, tuple} else [_members(v) for v in level if type(v) in containers]
        max_items -= sum(map(len, groups))
        if max_items < 0:
            raise too_large()
        level = list(chain.from_iterable(groups))
        if not level:
            return
    raise too_deep()


def _members(container: Any) -> Any:
    if isinstance(container, dict):
        return [*dict.keys(container), *dict.values(container)]  # scipy's dok_matrix iterates otherwise
    if isinstance(container, np.ndarray):
        return np.asarray(container).ravel() if container.dtype.kind == "O" else ()
    return vars(container).values() if isinstance(container, _RECORDS) else container


def first_opaque(value: object) -> Opaque | None:
    for level, kinds in levels(value, reply_limit(MAX_STORED_BYTES)):
        if Opaque in kinds:
            return next(item for item in level if type(item) is Opaque)
    return None


def items_of(sequence: Any) -> Any:
    """A sequence's items as plain data; an array's rows stay arrays."""
    return sequence.tolist() if isinstance(sequence, np.ndarray) and sequence.ndim == 1 else sequence


def shape_of(value: object) -> tuple[int, ...] | None:
    """The shape of a rectangular sequence, `()` for anything else, and None where rows differ."""
    shape: tuple[int, ...] = ()
    level: list[Any] = [value]
    while level:
        kinds = set(map(type, level))
        if kinds.isdisjoint(SEQUENCES):
            break
        if not kinds <= {list, tuple}:
            inner = {item.shape if type(item) is np.ndarray else shape_of(item) for item in level}
            rest = inner.pop()
            return None if inner or rest is None else shape + rest
        lengths = set(map(len, level))
        if len(lengths) > 1:
            return None
        shape += (lengths.pop(),)
        level = list(chain.from_iterable(level))
    return shape
