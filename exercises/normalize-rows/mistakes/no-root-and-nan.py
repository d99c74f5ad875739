"""You divide each row by the sum of its squares. The norm is the square root of that sum. A row of zeros
needs care too: 0 / 0 gives NaN."""

import numpy as np


def solve(x):
    return x / np.sum(x**2, axis=1, keepdims=True)
