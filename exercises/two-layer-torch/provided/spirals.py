"""Three spiral arms, which no straight line can separate."""

from pathlib import Path

import numpy as np


def load():
    """The 300 points of spirals.csv: X, of shape (300, 2), and their classes y, each 0, 1 or 2."""
    table = np.loadtxt(Path(__file__).with_name("spirals.csv"), delimiter=",", skiprows=1)
    return table[:, :2], table[:, 2].astype(int)


def make(rng, turn=0.0):
    """300 new points and their classes, turned by an angle. spirals.csv was drawn in this way."""
    y = rng.permutation(np.arange(300) % 3)
    radius = rng.uniform(0.3, 2, 300)
    angle = turn + 2 * np.pi * y / 3 + 2 * radius + rng.normal(0, 0.15, 300)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), y


def accuracy(scores, y):
    """The share of the rows whose highest score is in the right class."""
    return float(np.mean(np.array(scores.tolist()).argmax(axis=1) == y.tolist()))


def plot(score):
    """Draw the points over the class that wins at each place. `score` takes an X and returns its scores."""
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        print("The picture is left out, because it needs matplotlib.")
        return
    across, up = np.meshgrid(np.linspace(-2.2, 2.2, 200), np.linspace(-2.2, 2.2, 200))
    winners = np.array(score(np.column_stack([across.ravel(), up.ravel()])).tolist()).argmax(axis=1)
    X, y = load()
    _, axes = plt.subplots(figsize=(5, 5))
    axes.pcolormesh(across, up, winners.reshape(across.shape), vmin=0, vmax=2, alpha=0.25)
    axes.scatter(X[:, 0], X[:, 1], c=y, s=14, edgecolors="black", linewidths=0.3)
    plt.show()
