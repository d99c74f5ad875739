def solve(xs):
    """Return the slope of the sigmoid at each number in xs."""
    results = []
    # Your code goes here.
    return results
