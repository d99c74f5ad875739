"""For a very positive x, a step overflows and your result is infinite, although the answer is close to x.
For those inputs, find an equal form whose exponent is negative."""

import numpy as np


def solve(xs):
    return np.log(1 + np.exp(xs))
