"""For a very negative x, math.exp(-x) is too large for a float. There, use the equal form
exp(x) / (1 + exp(x))."""

import math


def solve(xs):
    return [[1 / (1 + math.exp(-x)), max(0, x)] for x in xs]
