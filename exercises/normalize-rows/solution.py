import numpy as np


def solve(x):
    # Step 1: one norm for each row, as a column of shape (rows, 1).
    norms = np.linalg.norm(x, axis=1, keepdims=True)
    # Step 2: a row of zeros is divided by 1, and so stays zeros.
    divisors = np.where(norms == 0, 1, norms)
    # Step 3: broadcasting repeats each divisor along its row.
    return x / divisors
