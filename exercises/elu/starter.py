def solve(xs):
    """Return the ELU of each number in xs."""
    results = []
    # Your code goes here.
    return results
