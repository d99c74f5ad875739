"""Your cross_entropy() adds up the points' losses. Take their mean, so that the loss does not grow with
the number of points."""

import numpy as np


def cross_entropy(scores, y):
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.sum(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y])
