"""Your denominator is the size of the sum 1 + x, which is 0 at x = -1. Take the size of x alone, and then
add 1."""


def solve(xs):
    return [x / abs(1 + x) for x in xs]
