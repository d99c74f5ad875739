"""You scale each column to length 1. It is each row that should have length 1, so measure along the other
axis."""

import numpy as np


def solve(x):
    return x / np.linalg.norm(x, axis=0, keepdims=True)
