"""Numbers and arrays work, but a plain list does not: it lacks numpy's element-wise operators. Turn the
input into an array first."""

import numpy as np


def solve(x):
    return np.where(x > 0, x, 0)
