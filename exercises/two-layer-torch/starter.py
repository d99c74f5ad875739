import torch
from torch import nn


def make_model(inputs, hidden, classes):
    """Return a module that turns points into scores, through a hidden layer of ReLUs."""
    # Your code goes here. This model has only one layer.
    return nn.Linear(inputs, classes)


def gradients(model, X, y):
    """Return the gradient of the loss for each of the model's parameters, by name."""
    grads = {name: torch.zeros_like(parameter) for name, parameter in model.named_parameters()}
    # Your code goes here.
    return grads


def train_step(model, optimiser, X, y):
    """Update the model once, and return the loss that it had before."""
    loss = 0.0
    # Your code goes here.
    return loss


def train(X, y):
    """Return a model that is trained on these points."""
    model = make_model(2, 32, 3)
    # Your code goes here.
    return model


# This runs on your computer, and not while you are graded.
if __name__ == "__main__":
    import spirals

    X, y = map(torch.tensor, spirals.load())
    trained = train(X.float(), y)
    print("Accuracy:", spirals.accuracy(trained(X.float()), y))
    spirals.plot(lambda points: trained(torch.tensor(points).float()))
