"""For negative inputs your results are 1 too high, so the curve jumps at 0. That piece should run from -1
up to 0."""

import math


def solve(xs):
    return [math.exp(x) if x < 0 else x for x in xs]
