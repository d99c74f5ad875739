"""numpy is reading your input as the number of an axis. A reduction takes an axis there: you need the
operation that compares two inputs element by element."""

import numpy as np


def solve(x):
    return np.max(0, x)
