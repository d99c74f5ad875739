"""The shape is right, but your values are in column-major order, with the first index changing fastest.
The last index should change fastest."""


def solve(image):
    return image.reshape(-1, 1, order="F")
