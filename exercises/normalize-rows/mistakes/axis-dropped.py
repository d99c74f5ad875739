"""Your row norms are lined up with the columns. That fails for most shapes, and silently gives wrong
numbers for a square. Arrange the norms as a column, of shape (rows, 1)."""

import numpy as np


def solve(x):
    return x / np.linalg.norm(x, axis=1)
