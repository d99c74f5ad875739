def solve(xs):
    """Return the softsign of each number in xs."""
    results = []
    # Your code goes here.
    return results
