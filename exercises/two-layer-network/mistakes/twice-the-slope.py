"""Your numerical_gradient() gives twice the slope. The two points are 2 * h apart, so divide by all of
that."""

import numpy as np


def numerical_gradient(f, x, h):
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        nudge = np.zeros_like(x)
        nudge[index] = h
        gradient[index] = (f(x + nudge) - f(x - nudge)) / h
    return gradient
