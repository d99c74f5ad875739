"""Your result has a row for each pixel and a column for each channel. Merge all three axes, so that there
is one column."""


def solve(image):
    return image.reshape(-1, image.shape[2])
