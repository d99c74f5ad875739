"""Your gradients() is right the first time, and twice as large the second. backward() adds to each grad,
so clear them first."""

from torch import nn


def gradients(model, X, y):
    nn.functional.cross_entropy(model(X), y).backward()
    return {name: parameter.grad.clone() for name, parameter in model.named_parameters()}
