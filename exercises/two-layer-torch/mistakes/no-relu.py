"""Your model has no ReLU between its layers, so they act as one, and can draw only straight borders."""

from torch import nn


def make_model(inputs, hidden, classes):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Linear(hidden, classes))
