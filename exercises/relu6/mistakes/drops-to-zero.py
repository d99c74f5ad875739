"""Inputs above 6 give 0 in your code. The curve should stay at its ceiling, not fall back."""


def solve(xs):
    return [x if 0 <= x <= 6 else 0 for x in xs]
