"""Your results have the right size, but are never negative. The softsign has the same sign as its
input."""


def solve(xs):
    return [abs(x) / (1 + abs(x)) for x in xs]
