"""Your train_step() leaves the model as it was. Call loss.backward() and then optimiser.step(), with no
zero_grad() between them."""

from torch import nn


def train_step(model, optimiser, X, y):
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(X), y)
    loss.backward()
    return loss.item()
