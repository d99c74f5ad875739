"""A DataFrame or a Series as plain data, held column by column so that numpy can compare it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.engine.model.records import Record, are_texts, is_tuple_of, is_vector
from grader.engine.model.times import NANOSECONDS, TIMES, Duration, Period, Timestamp

_SIMPLE = {type(None), bool, int, float, complex, str, bytes, *TIMES}
_MAX_LEVELS = 32
# numpy's kinds of dtype, for each kind of column.
_HELD_AS = {"number": "biufc", "timestamp": "i", "duration": "i", "period": "i", "object": "O", "coded": "i"}


@dataclass(frozen=True, eq=False)
class Column(Record):
    kind: str
    dtype: str  # pandas' name for it
    values: Any  # if coded, positions in `categories`, with -1 for a missing value
    missing: Any = None  # a mask, where `values` cannot say so itself
    unit: str = ""  # of timestamps and durations, or the frequency of periods
    offsets: Any = None  # of timestamps in a time zone, whose `values` are the local clock's
    zone: str = ""
    categories: "Column | None" = None  # Strings are coded too, since they mostly repeat.

    def is_sound(self) -> bool:
        if not are_texts(self.kind, self.dtype, self.unit, self.zone):
            return False
        if not is_vector(self.values, _HELD_AS.get(self.kind, "")):
            return False
        for extra, kinds in ((self.missing, "b"), (self.offsets, "i")):
            if extra is not None and not (is_vector(extra, kinds) and len(extra) == len(self)):
                return False
        if self.kind in ("timestamp", "duration") and self.unit not in NANOSECONDS:
            return False
        if self.kind != "coded":
            return self.categories is None
        known = self.categories
        return (
            type(known) is Column
            and known.kind != "coded"
            and self.missing is None
            and self.values.min(initial=0) >= -1
            and int(self.values.max(initial=-1)) < len(known)
            # One category can stand in every row, so it must be cheap to look at.
            and (known.kind != "object" or are_labels(known.values.tolist()))
        )

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Any) -> "Column":
        parts = {name: getattr(self, name) for name in ("values", "missing", "offsets")}
        return replace(self, **{name: part[rows] for name, part in parts.items() if part is not None})

    def cells(self, rows: Any = slice(None)) -> list[Any]:
        """As plain values. Every kind of missing value is NaN."""
        part = self.take(rows)
        items = part.values.tolist()
        if self.categories is not None:
            used, places = np.unique(part.values, return_inverse=True)
            known = [math.nan] * int((used < 0).sum()) + self.categories.cells(used[used >= 0])
            return [known[place] for place in places.tolist()]
        if self.kind == "timestamp":
            offsets = [None] * len(items) if part.offsets is None else part.offsets.tolist()
            items = [Timestamp(n * NANOSECONDS[self.unit], o) for n, o in zip(items, offsets, strict=True)]
        elif self.kind == "duration":
            items = [Duration(n * NANOSECONDS[self.unit]) for n in items]
        elif self.kind == "period":
            items = [Period(n, self.unit) for n in items]
        for row in np.flatnonzero(part.missing) if part.missing is not None else ():
            items[row] = math.nan
        return items  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Table(Record):
    is_series: bool
    labels: tuple[Any, ...]  # of the columns, as tuples if they have levels; a Series' name
    columns: tuple[Column, ...]
    index: tuple[Column, ...]  # one for each level, or none where the rows are just numbered from 0
    index_names: tuple[Any, ...]
    label_names: tuple[Any, ...]

    __hash__ = None  # type: ignore[assignment]

    def is_sound(self) -> bool:
        names = (self.labels, self.index_names, self.label_names)
        return (
            type(self.is_series) is bool
            and all(type(each) is tuple and are_labels(each) for each in names)
            and is_tuple_of(self.columns, Column)
            and is_tuple_of(self.index, Column)
            and len(self.labels) == len(self.columns)
            and len(self.index_names) == len(self.index) <= _MAX_LEVELS
            and (len(self.columns) == 1 or not self.is_series)
            and len({len(column) for column in (*self.index, *self.columns)}) == 1
        )

    @property
    def height(self) -> int:
        return len((self.index or self.columns)[0])

    @property
    def levels(self) -> tuple[Column, ...]:
        return self.index or (Column("number", "int64", np.arange(self.height)),)

    def row_labels(self, rows: Any) -> list[Any]:
        levels = [level.cells(rows) for level in self.levels]
        return levels[0] if len(levels) == 1 else list(zip(*levels, strict=True))


def are_labels(values: Any) -> bool:
    """Simple values, and short tuples of them."""
    kinds = set(map(type, values))
    if tuple in kinds:
        if any(type(value) is tuple and len(value) > _MAX_LEVELS for value in values):
            return False
        values = [item for value in values for item in (value if type(value) is tuple else [value])]
        kinds = set(map(type, values))
    has_huge_int = int in kinds and any(type(value) is int and value.bit_length() > 256 for value in values)
    return kinds <= _SIMPLE and not has_huge_int
