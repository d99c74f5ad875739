def solve(image):
    """Return the values of a 3-D numpy array as one column."""
    column = image
    # Your code goes here.
    return column
