def solve(xs):
    """Return the tanh of each number in xs."""
    results = []
    # Your code goes here.
    return results
