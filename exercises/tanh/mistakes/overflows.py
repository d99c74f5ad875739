"""Far from zero, on both sides, a step of your calculation is too large for a float, although the answer
is small. Rearrange the formula so that no exponent is ever positive."""

import math


def solve(xs):
    return [(math.exp(x) - math.exp(-x)) / (math.exp(x) + math.exp(-x)) for x in xs]
