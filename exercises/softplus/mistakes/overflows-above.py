"""For a very positive x, a step of your calculation is too large for a float, although the answer is not.
For those inputs, find an equal form whose exponent is negative."""

import math


def solve(xs):
    return [math.log(1 + math.exp(x)) for x in xs]
