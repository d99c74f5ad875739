"""The weights' gradients are right, but the biases' are too small by the number of points. The gradient
of the scores is already divided by it, so sum the rows and do not take their mean."""

import numpy as np


def backward(params, X, y):
    hidden, scores = forward(params, X)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    d_scores = powers / powers.sum(axis=1, keepdims=True)
    d_scores[np.arange(len(y)), y] -= 1
    d_scores /= len(y)
    d_sums = (d_scores @ params["W2"].T) * (hidden > 0)
    return {
        "W1": X.T @ d_sums,
        "b1": d_sums.mean(axis=0),
        "W2": hidden.T @ d_scores,
        "b2": d_scores.mean(axis=0),
    }
