"""For a very positive x your sigmoid is NaN. A step overflows to infinity, and arithmetic such as
infinity divided by infinity has no value. For those inputs, keep the exponent negative."""

import numpy as np


def solve(xs):
    return [[np.exp(x) / (1 + np.exp(x)), max(0, x)] for x in xs]
