"""You divide by the total of each column. It is each row that should add up to 1, so work along the other
axis."""

import numpy as np


def solve(x):
    return np.exp(x) / np.exp(x).sum(axis=0)
