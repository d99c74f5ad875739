"""Training logs to try your functions on."""

from pathlib import Path

import numpy as np
import pandas as pd


def load():
    """The whole log, as untidy as it was saved."""
    return pd.read_csv(Path(__file__).with_name("runs.csv"))


def untidy_example():
    return _log(
        ("relu", 1, 0, 1.2, 0.3, None),
        ("ReLU", 1, 50, 0.4, 0.9, None),
        ("relu", 1, 50, 0.4, 0.9, None),
        (" tanh", 1, 0, 1.1, 0.4, "warm start"),
        ("tanh", 1, 50, 0.6, np.nan, "crashed"),
        ("Tanh ", 2, 0, 1.3, 0.3, None),
    )


def clean_example():
    return _log(
        ("tanh", 1, 100, 0.4, 0.8, None),
        ("relu", 1, 0, 1.2, 0.3, None),
        ("relu", 1, 100, 0.2, 0.9, None),
        ("relu", 1, 50, 0.3, 0.95, None),
        ("relu", 2, 0, 1.0, 0.4, None),
        ("relu", 2, 50, 0.5, 0.7, "stopped"),
        ("tanh", 1, 0, 1.3, 0.2, None),
        ("tanh", 1, 50, 0.7, 0.6, None),
    )


def drawn(rng):
    """A clean log of random numbers, in no order. Each activation's first run is whole."""
    rows = [
        (activation, seed, 25 * step, rng.uniform(0.05, 1.5), rng.uniform(0.3, 1), None)
        for number, activation in enumerate(["elu", "relu6", "softplus"])
        for seed in range(number + 2)
        for step in range(max(1, 5 - seed))
    ]
    return _log(*rows).iloc[rng.permutation(len(rows))]


def _log(*rows):
    return pd.DataFrame(rows, columns=["activation", "seed", "step", "loss", "accuracy", "note"])
