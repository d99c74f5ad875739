import math


def tanh(x):
    # Step 1: an exponent that is never positive cannot overflow.
    small = math.exp(-2 * abs(x))
    # Step 2: this is the tanh of |x|.
    size = (1 - small) / (1 + small)
    # Step 3: give it the sign of x.
    return size if x >= 0 else -size


def solve(xs):
    return [tanh(x) for x in xs]
