"""Your gradients are too large by the number of points. The loss is a mean, so divide the gradient of the
scores by that number."""

import numpy as np


def backward(params, X, y):
    hidden, scores = forward(params, X)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    d_scores = powers / powers.sum(axis=1, keepdims=True)
    d_scores[np.arange(len(y)), y] -= 1
    d_sums = (d_scores @ params["W2"].T) * (hidden > 0)
    return {
        "W1": X.T @ d_sums,
        "b1": d_sums.sum(axis=0),
        "W2": hidden.T @ d_scores,
        "b2": d_scores.sum(axis=0),
    }
