def solve():
    """Return the weight and bias of units 1 and 2."""
    w1, b1 = 0.0, 0.0
    w2, b2 = 0.0, 0.0
    return [[w1, b1], [w2, b2]]
