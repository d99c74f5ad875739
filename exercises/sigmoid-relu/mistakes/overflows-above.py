"""For a very positive x, a step of your calculation is too large for a float. For those inputs, rewrite
the sigmoid so that the exponent is negative."""

import math


def solve(xs):
    return [[math.exp(x) / (1 + math.exp(x)), max(0, x)] for x in xs]
