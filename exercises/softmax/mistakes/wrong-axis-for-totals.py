"""You divide by the total of each column. It is each row that should add up to 1, so work along the other
axis."""

import numpy as np


def solve(x):
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=0)
