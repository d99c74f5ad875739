"""Your sigmoid falls as x grows, and it should rise. Check the sign of the exponent: the formula has e to
the power -x."""

import numpy as np


def solve(xs):
    return [[1 / (1 + np.exp(x)), max(0, x)] for x in xs]
