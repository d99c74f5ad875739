"""For negative inputs your results equal e to the power (x - 1). Take the exponential first, and then
subtract."""

import math


def solve(xs):
    return [math.exp(x - 1) if x < 0 else x for x in xs]
