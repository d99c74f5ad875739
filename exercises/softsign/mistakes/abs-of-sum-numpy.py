"""Your denominator is the size of the sum 1 + x, which is 0 at x = -1. Take the size of x alone, and then
add 1."""

import numpy as np


def solve(xs):
    x = np.array(xs)
    return x / np.abs(1 + x)
