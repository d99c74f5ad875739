"""Your first step is right, but later ones also use the earlier steps' gradients. Call
optimiser.zero_grad() in each step."""

from torch import nn


def train_step(model, optimiser, X, y):
    loss = nn.functional.cross_entropy(model(X), y)
    loss.backward()
    optimiser.step()
    return loss.item()
