"""Your results equal x + |x|. Division comes before addition, so check that x is divided by the whole
denominator."""


def solve(xs):
    return [x / 1 + abs(x) for x in xs]
