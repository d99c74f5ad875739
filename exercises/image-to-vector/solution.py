def solve(image):
    # Step 1: read the sizes from the image.
    length, height, depth = image.shape
    # Step 2: one row for each value, and one column.
    return image.reshape(length * height * depth, 1)
