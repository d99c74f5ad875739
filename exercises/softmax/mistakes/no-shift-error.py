"""Small scores work, but for large ones an exponential is too large for a float. Subtracting one number
from a whole row does not change its softmax: choose one that makes the row safe."""

import math


def solve(x):
    return [[math.exp(v) / sum(map(math.exp, row)) for v in row] for row in x.tolist()]
