"""For zero and negative inputs your results are 1 too high, so the curve jumps at 0. That piece should
run from -1 up to 0."""

import math


def solve(xs):
    return [x if x > 0 else math.exp(x) for x in xs]
