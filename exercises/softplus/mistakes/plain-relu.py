"""This is the ReLU, with its sharp corner. Softplus lies above it: at 0 it is ln 2, about 0.693."""


def solve(xs):
    return [max(0, x) for x in xs]
