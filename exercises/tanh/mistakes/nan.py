"""For a very positive or very negative x your result is NaN. A step overflows to infinity, and arithmetic
such as infinity divided by infinity has no value. Rearrange the formula so that no exponent is ever
positive."""

import numpy as np


def solve(xs):
    x = np.array(xs)
    return (np.exp(x) - np.exp(-x)) / (np.exp(x) + np.exp(-x))
