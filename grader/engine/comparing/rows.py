"""Pairs two tables' rows, where their order is free."""

import numpy as np

from grader.engine.comparing.columns import Differ, Mask, sorting_keys, wrong_cells
from grader.engine.comparing.pairing import first_unpaired
from grader.engine.model.exercise import Tolerance
from grader.engine.model.tables import Column

Pairs = list[tuple[Column, Column]]  # each returned column with the expected one, all of one length


def unpaired_row(pairs: Pairs, tolerance: Tolerance, differ: Differ) -> int | None:
    """An expected row that has no partner. Only rows that sorting leaves in doubt are paired one by one."""
    if not pairs or not (height := len(pairs[0][1])):
        return None
    keys, finer = zip(*(sorting_keys(*pair, tolerance) for pair in pairs), strict=True)
    order = np.lexsort([*keys, *(key for key in finer if key is not None)][::-1])
    starts = np.zeros(2 * height, bool)
    for key in keys:
        in_order = key[order]
        starts[1:] |= in_order[1:] != in_order[:-1]
    groups, is_expected = np.cumsum(starts), order >= height
    shortfall = np.bincount(groups, np.where(is_expected, 1, -1))
    if shortfall.any():
        return int(order[is_expected & (shortfall[groups] > 0)].min()) - height
    got_rows, want_rows, groups = order[~is_expected], order[is_expected] - height, groups[is_expected]
    wrong = np.zeros(height, bool)
    for got, want in pairs:
        wrong |= wrong_cells(got.take(got_rows), want.take(want_rows), tolerance, differ)

    def pair_up(chosen: Mask) -> int | None:
        got = list(zip(*(pair[0].cells(got_rows[chosen]) for pair in pairs), strict=True))
        want = list(zip(*(pair[1].cells(want_rows[chosen]) for pair in pairs), strict=True))
        place = first_unpaired(got, want, tolerance, lambda g, w: not differ(g, w, tolerance))
        return None if place is None else int(want_rows[chosen][place])

    if not wrong.any() or (suspect := pair_up(wrong)) is None:
        return None
    alone = np.zeros(height, bool)
    for got, want in pairs:
        alone |= wrong_cells(got, want.take(np.full(height, suspect)), tolerance, differ)
    # If some row does match it, that row's partner may have another to go to.
    return suspect if alone.all() else pair_up(np.isin(groups, groups[wrong]))
