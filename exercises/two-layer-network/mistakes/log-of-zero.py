"""Your loss is infinite when the true class's probability rounds to 0. Do not take the logarithm of a
probability: subtract the shifted score from the logarithm of the row's total."""

import numpy as np


def cross_entropy(scores, y):
    shifted = scores - scores.max(axis=1, keepdims=True)
    probabilities = np.exp(shifted) / np.exp(shifted).sum(axis=1, keepdims=True)
    return -np.mean(np.log(probabilities[np.arange(len(y)), y]))
