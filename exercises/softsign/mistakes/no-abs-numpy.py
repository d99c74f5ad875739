"""Positive inputs are right, but for negative ones your denominator shrinks to 0 and then turns negative.
It should grow with the size of x, whatever the sign."""

import numpy as np


def solve(xs):
    x = np.array(xs)
    return x / (1 + x)
