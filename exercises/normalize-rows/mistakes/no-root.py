"""You divide each row by the sum of its squares. The norm is the square root of that sum."""

import numpy as np


def solve(x):
    squares = np.sum(x**2, axis=1, keepdims=True)
    return x / np.where(squares == 0, 1, squares)
