import numpy as np


def solve(x):
    # Step 1: numbers, lists and arrays all become arrays.
    values = np.asarray(x, dtype=float)
    # Step 2: compare each element with 0, and keep the larger.
    return np.maximum(0, values)
