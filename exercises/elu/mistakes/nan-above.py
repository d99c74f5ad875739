"""For a very positive x your result is NaN. A step overflows to infinity, which even multiplying by 0
does not remove. Keep those inputs out of the exponential."""

import numpy as np


def solve(xs):
    x = np.array(xs)
    return (x >= 0) * x + (x < 0) * (np.exp(x) - 1)
