"""Your model ends in a softmax. Return the raw scores, because cross_entropy() does the softmax
itself."""

from torch import nn


def make_model(inputs, hidden, classes):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, classes), nn.Softmax(dim=1))
