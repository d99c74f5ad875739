"""Values that belong to the rows are lined up with the columns. That fails for most shapes, and silently
gives wrong numbers for a square. Keep one value for each row as a column, of shape (rows, 1)."""

import numpy as np


def solve(x):
    powers = np.exp(x - x.max(axis=1))
    return powers / powers.sum(axis=1)
