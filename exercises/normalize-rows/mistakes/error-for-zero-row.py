"""A row of zeros has norm 0, and your code divides by it. Such a row should stay all zeros."""

import math


def solve(x):
    return [[value / math.hypot(*row) for value in row] for row in x.tolist()]
