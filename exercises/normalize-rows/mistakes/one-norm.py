"""You divide everything by one number, the norm of the whole matrix. Each row needs its own norm."""

import numpy as np


def solve(x):
    return x / np.linalg.norm(x)
