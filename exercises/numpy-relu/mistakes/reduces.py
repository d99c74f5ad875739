"""Your code keeps only the largest value along the first axis, so the shape is lost. That is a reduction:
you need to compare each element with 0."""

import numpy as np


def solve(x):
    return np.max(x, 0)
