"""For a very positive x, a step of your calculation is too large for a float. Keep the exponent from ever
being positive: the slope is the same at x and -x."""

import math


def solve(xs):
    sigmoids = [math.exp(x) / (1 + math.exp(x)) for x in xs]
    return [s * (1 - s) for s in sigmoids]
