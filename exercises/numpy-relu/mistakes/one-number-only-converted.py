"""Your code works on a single number, but fails on an array, where it needs a separate decision for each
element. Look for a numpy operation that works element by element."""

import numpy as np


def solve(x):
    return max(0, np.asarray(x))
