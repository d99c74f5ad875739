"""For a very positive x, a step of your calculation is too large for a float. Those inputs need no
exponential, so choose the piece before you compute it."""

import math


def solve(xs):
    curved = [math.exp(x) - 1 for x in xs]
    return [y if x < 0 else x for x, y in zip(xs, curved, strict=True)]
