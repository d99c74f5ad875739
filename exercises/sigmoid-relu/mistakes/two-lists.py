"""You return a list of sigmoids and a list of ReLUs. Return one [sigmoid, relu] pair for each input."""

import math


def solve(xs):
    return [[(1 + math.tanh(x / 2)) / 2 for x in xs], [max(0, x) for x in xs]]
