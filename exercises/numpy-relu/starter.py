import numpy as np


def solve(x):
    """Return the ReLU of a number, or of every element of an array or nested list."""
    result = np.zeros_like(x)
    # Your code goes here.
    return result
