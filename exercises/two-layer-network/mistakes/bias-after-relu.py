"""Your forward() adds b1 after the ReLU. Add it first, so that it moves the place where each unit
switches on."""

import numpy as np


def forward(params, X):
    hidden = np.maximum(0, X @ params["W1"]) + params["b1"]
    return hidden, hidden @ params["W2"] + params["b2"]
