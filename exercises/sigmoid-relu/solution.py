import math


def sigmoid(x):
    # Step 1: an exponent that is never positive cannot overflow.
    small = math.exp(-abs(x))
    # Step 2: use the form that suits the sign of x.
    return 1 / (1 + small) if x >= 0 else small / (1 + small)


def solve(xs):
    # Step 3: pair each sigmoid with the ReLU.
    return [[sigmoid(x), max(0.0, float(x))] for x in xs]
