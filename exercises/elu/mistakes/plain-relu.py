"""This is the ReLU: every negative input gives 0. The ELU curves down towards -1 there."""


def solve(xs):
    return [max(0, x) for x in xs]
