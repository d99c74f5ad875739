"""Arrays work, but single numbers and plain lists do not. Turn the input into an array first, or use an
operation that accepts all three."""


def solve(x):
    x[x < 0] = 0
    return x
