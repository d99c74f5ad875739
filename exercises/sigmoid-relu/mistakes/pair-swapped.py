"""Your numbers are right, but each pair is the wrong way round. The sigmoid comes first."""

import math


def solve(xs):
    return [[max(0, x), (1 + math.tanh(x / 2)) / 2] for x in xs]
