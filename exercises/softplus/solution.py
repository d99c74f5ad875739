import math


def softplus(x):
    # Step 1: the ramp, which carries all of the size.
    ramp = max(0.0, x)
    # Step 2: the gap above the ramp, which is at most ln 2.
    gap = math.log1p(math.exp(-abs(x)))
    # Step 3: add them.
    return ramp + gap


def solve(xs):
    return [softplus(x) for x in xs]
