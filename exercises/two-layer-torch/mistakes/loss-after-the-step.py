"""Your train_step() updates the model correctly, but returns the loss from after the update. Return the
one that you called backward() on."""

from torch import nn


def train_step(model, optimiser, X, y):
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(X), y)
    loss.backward()
    optimiser.step()
    return nn.functional.cross_entropy(model(X), y).item()
