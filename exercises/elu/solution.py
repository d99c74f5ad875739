import math


def elu(x):
    # Step 1: choose the piece before computing anything.
    if x >= 0:
        return float(x)
    # Step 2: expm1(x) is exp(x) - 1, and x is negative here.
    return math.expm1(x)


def solve(xs):
    # Step 3: apply it to each input.
    return [elu(x) for x in xs]
