"""For a very positive x your result is NaN. A step overflows to infinity, and arithmetic such as infinity
divided by infinity has no value. Negative inputs work, and tanh(x) = -tanh(-x)."""

import numpy as np


def solve(xs):
    power = np.exp(2 * np.array(xs))
    return (power - 1) / (power + 1)
