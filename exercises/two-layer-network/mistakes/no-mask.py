"""The gradients of W2 and b2 are right, but your backward() passes the gradient through units that were
off. Set it to 0 wherever the hidden activation is 0."""

import numpy as np


def backward(params, X, y):
    hidden, scores = forward(params, X)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    d_scores = powers / powers.sum(axis=1, keepdims=True)
    d_scores[np.arange(len(y)), y] -= 1
    d_scores /= len(y)
    d_sums = d_scores @ params["W2"].T
    return {
        "W1": X.T @ d_sums,
        "b1": d_sums.sum(axis=0),
        "W2": hidden.T @ d_scores,
        "b2": d_scores.sum(axis=0),
    }
