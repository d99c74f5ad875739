"""Rows of similar scores work, but a row with a wide range still overflows. Shift each row so that none
of its exponents is positive."""

import numpy as np


def solve(x):
    powers = np.exp(x - x.mean(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
