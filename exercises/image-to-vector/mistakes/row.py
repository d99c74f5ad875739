"""The values and their order are right, but your result is a row, of shape (1, n). It should be a column,
(n, 1)."""


def solve(image):
    return image.reshape(1, -1)
