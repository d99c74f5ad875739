"""Your gradients are too large by the number of points. Take the mean of their losses, and not the
sum."""

from torch import nn


def gradients(model, X, y):
    model.zero_grad()
    nn.functional.cross_entropy(model(X), y, reduction="sum").backward()
    return {name: parameter.grad.clone() for name, parameter in model.named_parameters()}
