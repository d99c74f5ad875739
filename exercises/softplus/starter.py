def solve(xs):
    """Return the softplus of each number in xs."""
    results = []
    # Your code goes here.
    return results
