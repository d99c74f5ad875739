"""For a very negative x, a step overflows and your result is infinite. Your form suits positive inputs.
For negative ones, the definition is safe as it stands."""

import numpy as np


def solve(xs):
    x = np.array(xs)
    return x + np.log(1 + np.exp(-x))
