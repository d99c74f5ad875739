"""Negative inputs come back positive, which is the absolute value. The ReLU turns them into 0."""

import numpy as np


def solve(x):
    return np.abs(x)
