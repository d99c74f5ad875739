import torch
from torch import nn


def make_model(inputs, hidden, classes):
    # Step 1: two layers, with a ReLU between them and no softmax after.
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, classes))


def gradients(model, X, y):
    # Step 2: clear the old gradients, and let autograd find the new ones.
    model.zero_grad()
    nn.functional.cross_entropy(model(X), y).backward()
    return {name: parameter.grad.clone() for name, parameter in model.named_parameters()}


def train_step(model, optimiser, X, y):
    # Step 3: clear, forward, backward, update.
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(X), y)
    loss.backward()
    optimiser.step()
    return loss.item()


def train(X, y):
    # Step 4: one model and one optimiser for all the steps.
    model = make_model(2, 32, 3)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(100):
        train_step(model, optimiser, X, y)
    return model
