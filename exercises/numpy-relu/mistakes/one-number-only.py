"""Your code works on a single number, but fails on an array, where it needs a separate decision for each
element. Look for a numpy operation that works element by element."""


def solve(x):
    return max(0, x)
