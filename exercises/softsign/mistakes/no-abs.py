"""Positive inputs are right, but for negative ones your denominator shrinks to 0 and then turns negative.
It should grow with the size of x, whatever the sign."""


def solve(xs):
    return [x / (1 + x) for x in xs]
