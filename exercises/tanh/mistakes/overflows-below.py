"""For a very negative x, a step of your calculation is too large for a float. Positive inputs work, and
tanh(x) = -tanh(-x)."""

import math


def solve(xs):
    return [2 / (1 + math.exp(-2 * x)) - 1 for x in xs]
