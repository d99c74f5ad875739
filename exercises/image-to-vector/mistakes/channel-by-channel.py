"""The shape is right, but you list one whole channel after another. In row-major order, the values of
each pixel stay together."""


def solve(image):
    return image.transpose(2, 0, 1).reshape(-1, 1)
