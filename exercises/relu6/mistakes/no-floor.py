"""The ceiling at 6 works, but negative inputs come through unchanged. They should become 0."""


def solve(xs):
    return [min(x, 6) for x in xs]
