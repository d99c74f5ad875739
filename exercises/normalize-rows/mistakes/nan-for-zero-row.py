"""A row of zeros has norm 0, and 0 / 0 gives NaN. Such a row should stay all zeros. Your other rows are
right."""

import numpy as np


def solve(x):
    return x / np.linalg.norm(x, axis=1, keepdims=True)
