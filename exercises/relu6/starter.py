def solve(xs):
    """Return the ReLU6 of each number in xs."""
    results = []
    # Your code goes here.
    return results
