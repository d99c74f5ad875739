"""Whether a DataFrame or Series matches the expected one and, if not, what differs, in pandas' terms."""

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grader.engine.comparing.columns import Differ, Mask, wrong_cells
from grader.engine.comparing.pairing import identity
from grader.engine.comparing.rows import Pairs, unpaired_row
from grader.engine.model.exercise import Tolerance
from grader.engine.model.plurals import count, miscounted
from grader.engine.model.rendering import BRIEF, cell_text, kind_of, render
from grader.engine.model.tables import Table

_MOST_NAMED = 4
_MOST_SEARCHED = 10_000  # rows, for a better message


@dataclass(frozen=True)
class TablePair:
    got: Table
    want: Table
    tolerance: Tolerance
    differ: Differ

    @cached_property
    def partners(self) -> dict[int, int]:
        """The place of the returned column for each expected one that has one. Repeated labels go in turn."""
        if self.want.is_series:  # Its name does not count.
            return {0: 0}
        waiting = defaultdict[object, deque[int]](deque)
        for place, label in enumerate(self.want.labels):
            waiting[identity(label)].append(place)
        found = {}
        for place, label in enumerate(self.got.labels):
            if places := waiting.get(identity(label)):
                found[places.popleft()] = place
        return dict(sorted(found.items()))

    @cached_property
    def missing(self) -> list[int]:
        return [place for place in range(len(self.want.columns)) if place not in self.partners]

    @cached_property
    def extra(self) -> list[int]:
        return sorted(set(range(len(self.got.columns))) - set(self.partners.values()))

    @cached_property
    def columns(self) -> Pairs:
        return [(self.got.columns[got], self.want.columns[want]) for want, got in self.partners.items()]

    @property
    def index_counts(self) -> bool:
        """Rows that are just numbered from 0 have other numbers in any other order."""
        return self.tolerance.index == "exact" and (self.tolerance.order == "exact" or bool(self.want.index))

    @cached_property
    def levels(self) -> Pairs:
        return list(zip(self.got.levels, self.want.levels, strict=False)) if self.index_counts else []

    @cached_property
    def wrong_labels(self) -> Mask:
        """Like `wrong`, only for tables of one height."""
        wrong = np.zeros(self.want.height, bool)
        for pair in self.levels:
            wrong |= wrong_cells(*pair, self.tolerance, self.differ)
        return wrong

    @cached_property
    def wrong(self) -> list[Mask]:
        """For each of `columns`."""
        return [wrong_cells(*pair, self.tolerance, self.differ) for pair in self.columns]

    def difference(self) -> str | None:
        """Completes "returned a DataFrame in which ..."."""
        return self._layout_difference() or self._dtype_difference() or self._row_difference()

    def _layout_difference(self) -> str | None:
        got, want = self.got, self.want
        missing, extra = [want.labels[n] for n in self.missing], [got.labels[n] for n in self.extra]
        clauses = [f"{_columns_are(missing, extra)} missing"] if missing else []
        clauses += [f"{_columns_are(extra, missing)} not expected"] if extra else []
        if clauses:
            return ", and ".join(clauses)
        if got.height != want.height:
            return miscounted(got.height, want.height, "row")
        if self.index_counts and len(got.levels) != len(want.levels) and want.height:
            return f"the index has {count(len(got.levels), 'level')}, but should have {len(want.levels)}"
        return None

    def _dtype_difference(self) -> str | None:
        for place, (got, want) in zip(self.partners, self.columns, strict=True):
            if self.tolerance.types == "exact" and got.dtype != want.dtype:
                subject = "the dtype" if self.want.is_series else f"the dtype of {self._column(place)}"
                return f"{subject} is {cell_text(got.dtype)}, but should be {want.dtype}"
        return None

    def _row_difference(self) -> str | None:
        is_wrong = np.logical_or.reduce([self.wrong_labels, *self.wrong])
        if not is_wrong.any():
            return None
        if self.tolerance.order == "any":
            row = unpaired_row(self.levels + self.columns, self.tolerance, self.differ)
            if row is None:
                return None
            return self._namesake_difference(row) or f"the row {self._row(row)} is missing"
        if self.wrong_labels.any():
            row = int(self.wrong_labels.argmax())
            got, want = (table.row_labels([row])[0] for table in (self.got, self.want))
            return f"the index has {_contrast(got, want, f' at position {row}')}"
        row = int(is_wrong.argmax())
        place, pair = next(
            (place, pair)
            for place, pair, wrong in zip(self.partners, self.columns, self.wrong, strict=True)
            if wrong[row]
        )
        return self._cell_difference(row, place, *(column.cells([row])[0] for column in pair))

    def _namesake_difference(self, row: int) -> str | None:
        """If one row on each side has this row's label, a cell is wrong, and the row is not missing."""
        if not self.levels or self.want.height > _MOST_SEARCHED:
            return None
        rows = list(range(self.want.height))
        ours, theirs = (list(map(identity, table.row_labels(rows))) for table in (self.want, self.got))
        if not ours.count(ours[row]) == theirs.count(ours[row]) == 1:
            return None
        namesake = theirs.index(ours[row])
        for place, (got, want) in zip(self.partners, self.columns, strict=True):
            if wrong_cells(got.take([namesake]), want.take([row]), self.tolerance, self.differ).any():
                return self._cell_difference(namesake, place, got.cells([namesake])[0], want.cells([row])[0])
        return None

    def _cell_difference(self, row: int, place: int, got: object, want: object) -> str:
        where = f"row `{cell_text(self.got.row_labels([row])[0])}`"
        if self.want.is_series:
            return f"{where} has {_contrast(got, want, '')}"
        return f"{self._column(place)} has {_contrast(got, want, f' in {where}')}"

    def _column(self, place: int) -> str:
        return f"column `{cell_text(self.want.labels[place])}`"

    def _row(self, row: int) -> str:
        cells = [render(column.cells([row])[0], BRIEF) for column in self.want.columns[: 2 * _MOST_NAMED]]
        if not self.want.is_series:
            cells = [
                f"{cell_text(label)}={cell}" for label, cell in zip(self.want.labels, cells, strict=False)
            ]
        label = f"with index `{cell_text(self.want.row_labels([row])[0])}` and " if self.levels else "with "
        return label + ", ".join(cells) + ", ..." * (len(cells) < len(self.want.columns))


def _columns_are(labels: list[Any], others: list[Any]) -> str:
    # Quotes are shown only to tell apart such labels as 2020 and '2020'.
    alike = set(map(cell_text, others[:_MOST_NAMED]))
    names = [
        f"`{render(label, BRIEF) if cell_text(label) in alike else cell_text(label)}`"
        for label in labels[:_MOST_NAMED]
    ]
    if len(labels) == 1:
        return f"column {names[0]} is"
    if len(labels) > _MOST_NAMED:
        names.append(f"{len(labels) - _MOST_NAMED} more")
    return f"columns {', '.join(names[:-1])} and {names[-1]} are"


def _contrast(got: object, want: object, place: str) -> str:
    texts = ["a missing value" if type(v) is float and v != v else render(v, BRIEF) for v in (got, want)]
    if cell_text(got) == cell_text(want) and kind_of(got) != kind_of(want):
        texts = [f"{kind_of(value)} ({text})" for value, text in zip((got, want), texts, strict=True)]
    return f"{texts[0]}{place}, but should have {texts[1]}"
