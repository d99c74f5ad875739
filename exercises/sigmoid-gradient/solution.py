import math


def slope(x):
    # Step 1: the slope is the same at x and -x, so take the sigmoid on the safe side.
    s = 1 / (1 + math.exp(-abs(x)))
    # Step 2: the slope comes from the sigmoid's output, not from x.
    return s * (1 - s)


def solve(xs):
    # Step 3: apply it to each input.
    return [slope(x) for x in xs]
