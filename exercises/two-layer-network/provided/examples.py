"""Small networks to try your functions on. Each function returns params, X and y."""

import numpy as np


def worked():
    """The visible cases' example: 4 points, 2 inputs, 3 hidden units and 2 classes."""
    params = {
        "W1": np.array([[1.0, -1.0, 0.5], [2.0, 0.5, -1.0]]),
        "b1": np.array([-0.5, 0.25, 1.0]),
        "W2": np.array([[1.0, -1.0], [0.5, 2.0], [-2.0, 0.5]]),
        "b2": np.array([0.5, -0.5]),
    }
    X = np.array([[1.0, 0.0], [0.0, 2.0], [-1.0, 1.0], [0.5, -1.0]])
    return params, X, np.array([0, 1, 1, 1])


def drawn(rng, points, inputs, hidden, classes):
    """Random weights and points of these sizes."""
    shapes = {"W1": (inputs, hidden), "b1": (hidden,), "W2": (hidden, classes), "b2": (classes,)}
    params = {name: rng.uniform(-1, 1, shape) for name, shape in shapes.items()}
    return params, rng.uniform(-1, 1, (points, inputs)), rng.integers(0, classes, points)
