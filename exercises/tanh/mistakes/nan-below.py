"""For a very negative x your result is NaN. A step overflows to infinity, and arithmetic such as infinity
divided by infinity has no value. Positive inputs work, and tanh(x) = -tanh(-x)."""

import numpy as np


def solve(xs):
    power = np.exp(-2 * np.array(xs))
    return (1 - power) / (1 + power)
