"""Small scores work, but rows near 1000 or -1000 give NaN: their exponentials become infinite or all 0.
Subtracting one number from a whole row does not change its softmax: choose one that makes the row
safe."""

import numpy as np


def solve(x):
    powers = np.exp(x)
    return powers / powers.sum(axis=1, keepdims=True)
