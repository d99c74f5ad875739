import math


def sigmoid(x):
    small = math.exp(-abs(x))
    return 1 / (1 + small) if x >= 0 else small / (1 + small)


def solve(xs):
    return [[sigmoid(x), max(0.0, float(x))] for x in xs]
