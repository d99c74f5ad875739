"""Your numerical_gradient() steps only forwards. Step both ways and divide by 2 * h, which cancels most
of the error."""

import numpy as np


def numerical_gradient(f, x, h):
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        nudge = np.zeros_like(x)
        nudge[index] = h
        gradient[index] = (f(x + nudge) - f(x)) / h
    return gradient
