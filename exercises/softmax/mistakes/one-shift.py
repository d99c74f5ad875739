"""The highest rows work, but in a row far below them every exponential becomes 0, and so does the total.
Each row needs a shift of its own."""

import numpy as np


def solve(x):
    powers = np.exp(x - x.max())
    return powers / powers.sum(axis=1, keepdims=True)
