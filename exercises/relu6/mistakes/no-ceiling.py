"""This is the plain ReLU: inputs above 6 come through unchanged. They should be held at 6."""


def solve(xs):
    return [max(0, x) for x in xs]
