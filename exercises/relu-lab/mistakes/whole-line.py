"""One unit draws the whole last segment by itself, but the unit for the middle segment is still on there,
and the two add up. Supply only the change of slope, starting at the bend."""


def solve():
    return [[1, -1], [3, -5]]
