"""The first two segments fit, but the last is too steep. The unit that draws the middle segment is still
on there, so the other should add only the change of slope."""


def solve():
    return [[1, -1], [3, -6]]
