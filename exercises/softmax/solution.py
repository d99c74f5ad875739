import numpy as np


def solve(x):
    # Step 1: shift each row so that its largest score is 0.
    shifted = x - x.max(axis=1, keepdims=True)
    # Step 2: every exponential is now at most 1.
    powers = np.exp(shifted)
    # Step 3: divide by the row totals, of shape (rows, 1).
    return powers / powers.sum(axis=1, keepdims=True)
