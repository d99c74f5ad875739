import numpy as np


def solve(x):
    """Return x with each row scaled to length 1. A row of zeros stays zeros."""
    result = np.zeros_like(x)
    # Your code goes here.
    return result
