"""For a very positive x your result is NaN. A step overflows to infinity, and arithmetic such as infinity
divided by infinity has no value. Keep the exponent from ever being positive: the slope is the same at x
and -x."""

import numpy as np


def solve(xs):
    s = np.exp(xs) / (1 + np.exp(xs))
    return s * (1 - s)
