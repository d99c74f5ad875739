"""Your results equal x(1 - x). The formula s(1 - s) needs the sigmoid of the input, not the input
itself."""


def solve(xs):
    return [x * (1 - x) for x in xs]
