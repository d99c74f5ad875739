"""Your results have the right size, but are never negative. Tanh has the same sign as its input."""

import math


def solve(xs):
    return [math.tanh(abs(x)) for x in xs]
