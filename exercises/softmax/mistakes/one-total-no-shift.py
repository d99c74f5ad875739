"""You divide by one total for the whole matrix. Each row needs its own total, so that it adds up to 1."""

import numpy as np


def solve(x):
    return np.exp(x) / np.exp(x).sum()
