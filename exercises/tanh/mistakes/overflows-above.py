"""For a very positive x, a step of your calculation is too large for a float. Negative inputs work, and
tanh(x) = -tanh(-x)."""

import math


def solve(xs):
    return [(math.exp(2 * x) - 1) / (math.exp(2 * x) + 1) for x in xs]
