"""The values and their order are right, but your result has shape (n,), with one axis. A column has two:
(n, 1)."""


def solve(image):
    return image.flatten()
