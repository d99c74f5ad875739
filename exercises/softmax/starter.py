import numpy as np


def solve(x):
    """Return the softmax of each row of the 2-D array x."""
    result = np.zeros_like(x)
    # Your code goes here.
    return result
