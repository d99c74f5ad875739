def solve(xs):
    """Return one [sigmoid, relu] pair for each number in xs."""
    pairs = []
    # Your code goes here.
    return pairs
