"""Negative inputs come back positive, which is the absolute value. The ReLU turns them into 0. Plain
lists have to work too."""


def solve(x):
    return abs(x)
