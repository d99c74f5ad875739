"""Puts known weights in a model, so that its results can be checked."""

from itertools import pairwise

import torch
from torch import nn


def drawn(rng, *sizes):
    """A random weight and bias for each layer. The sizes are the inputs, then each layer's outputs."""
    shapes = [[(after, before), (after,)] for before, after in pairwise(sizes)]
    return [[tensor(rng.uniform(-1, 1, shape)) for shape in layer] for layer in shapes]


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def put_in(model, layers):
    """Each weight and bias goes in the nn.Linear of that shape, whatever it is called. Returns the model."""
    linear = {module.weight.shape: module for module in model.modules() if isinstance(module, nn.Linear)}
    for weight, bias in layers:
        if weight.shape not in linear or linear[weight.shape].bias is None:
            raise ValueError(f"The model has no nn.Linear({weight.shape[1]}, {weight.shape[0]}) with a bias.")
        linear[weight.shape].load_state_dict({"weight": weight, "bias": bias})
    return model
