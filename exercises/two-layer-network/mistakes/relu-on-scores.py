"""Your forward() applies the ReLU to the scores too. Only the hidden layer has one, and scores may be
negative."""

import numpy as np


def forward(params, X):
    hidden = np.maximum(0, X @ params["W1"] + params["b1"])
    return hidden, np.maximum(0, hidden @ params["W2"] + params["b2"])
