"""Bodies of `solve(x)`, whose last statement is returned. A wrong one maps to the mistake that it shows."""

PRELUDE = """
import math
import numpy as np
from math import e, exp, log

def arr(x): return np.array(x, dtype=float)
def f32(x): return np.array(x, dtype=np.float32)
def sig(v): return 1 / (1 + exp(-v)) if v >= 0 else exp(v) / (1 + exp(v))
def rows(reduce, x): return reduce(x, axis=1, keepdims=True)
"""

RIGHT = {
    "sigmoid-relu": [
        "[(sig(v), v if v > 0 else 0) for v in x]",
        "x = f32(x); np.column_stack([1 / (1 + np.exp(-x)), np.maximum(x, 0)])",
        "x = arr(x); t = np.exp(x); list(zip(np.where(x > 0, 1 / (1 + 1 / t), t / (1 + t)), x * (x > 0)))",
        "[[0 if v < -700 else 1 / (1 + e**-v), max(v, 0)] for v in x]",
    ],
    "relu6": [
        "tuple(0 if v < 0 else 6 if v > 6 else v for v in x)",
        "np.clip(x, 0, 6)",
        "np.minimum(np.maximum(f32(x), 0), 6)",
    ],
    "softsign": [
        "tuple(v / (1 + v) if v > 0 else v / (1 - v) if v else 0 for v in x)",
        "x / (1 + np.abs(x))",
        "x = f32(x); x / (1 + abs(x))",
    ],
    "tanh": [
        "tuple(map(math.tanh, x))",
        "np.tanh(f32(x))",
        "2 / (1 + np.exp(-2 * f32(x))) - 1",
        "[1 if v > 20 else -1 if v < -20 else math.sinh(v) / math.cosh(v) for v in x]",
    ],
    "elu": [
        "tuple(v if v > 0 else e**v - 1 for v in x)",
        "x = arr(x); np.where(x < 0, np.exp(x) - 1, x)",
        "x = f32(x); np.maximum(x, 0) + np.exp(np.minimum(x, 0)) - 1",
    ],
    "softplus": [
        "tuple(v if v > 20 else log(1 + exp(v)) for v in x)",
        "np.logaddexp(0, x)",
        "x = f32(x); np.where(x > 30, x, np.log(1 + np.exp(x)))",
    ],
    "sigmoid-gradient": [
        "tuple(sig(v) * sig(-v) for v in x)",
        "s = 1 / (1 + np.exp(-f32(x))); s * (1 - s)",
        "[0 if abs(v) > 40 else exp(-v) / (1 + exp(-v)) ** 2 for v in x]",
        "0.25 / np.cosh(arr(x) / 2) ** 2",
    ],
    "numpy-relu": [
        "np.clip(x, 0, None)",
        "x = f32(x); np.where(x > 0, x, 0)",
        "x = np.array(x); x[x < 0] = 0; x",
        "(x + np.abs(x)) / 2",
        "max(0, x) if np.isscalar(x) else np.array([solve(v) for v in x])",
    ],
    "image-to-vector": [
        "f32(x).ravel()[:, None]",
        "[(v,) for row in x for pixel in row for v in pixel]",
        "x.shape = (x.size, 1); x",
    ],
    "normalize-rows": [
        "[tuple(v / math.hypot(*row) if any(row) else 0 for v in row) for row in x]",
        "x = f32(x); np.nan_to_num(x / np.sqrt(rows(np.sum, x * x)))",
        "n = rows(np.linalg.norm, x); np.where(n > 0, x / n, 0)",
        "x /= np.maximum(rows(np.linalg.norm, x), 1e-12); x",
        "x / (rows(np.linalg.norm, x) + 1e-8)",
    ],
    "softmax": [
        "[tuple(exp(v - max(r)) / sum(exp(u - max(r)) for u in r) for v in r) for r in x.tolist()]",
        "x = f32(x); t = np.exp(x.T - x.max(1)); (t / t.sum(0)).T",
        "np.exp(x - rows(np.logaddexp.reduce, x))",
        "x -= rows(np.max, x); np.exp(x) / rows(np.sum, np.exp(x))",
    ],
    "relu-lab": [
        "((2, -4), (1, -1))",
        "f32([[1, -1], [2, -4]])",
        "[[1.002, -1.002], [2, -4.005]]",
        "[[1, -0.99], [2, -4]]",
    ],
}

WRONG = {
    "sigmoid-relu": {
        "[(1 / (1 + e**-v), max(v, 0)) for v in x]": "overflows-below",
        "[(1 - 1 / (1 + e**v), max(v, 0)) for v in x]": "overflows-above",
        "t = np.exp(x); np.column_stack([t / (t + 1), np.maximum(x, 0)])": "nan-above",
        "[(max(v, 0), sig(v)) for v in x]": "pair-swapped",
        "np.array([1 / (1 + np.exp(-arr(x))), np.maximum(x, 0)])": "two-lists",
        "[(1 / (1 + e**v), max(v, 0)) for v in x]": "sign-of-exponent",
        "[(sig(-v), max(v, 0)) for v in x]": "sign-of-exponent-numpy",
        "[[round(sig(v), 4), max(v, 0)] for v in x]": None,
        "[[sig(v) if abs(v) < 10 else int(v > 0), max(v, 0)] for v in x]": None,
        "[[0 if v == -1000 else 1 / (1 + exp(-v)), max(v, 0)] for v in x]": None,
    },
    "relu6": {
        "np.maximum(x, 0)": "no-ceiling",
        "np.clip(x, None, 6)": "no-floor",
        "x = arr(x); x * (x > 0) * (x <= 6)": "drops-to-zero",
        "[min(max(6, v), 6) for v in x]": "always-six",
        "[int(min(max(0, v), 6)) for v in x]": None,
        "sorted(np.clip(x, 0, 6))": None,
    },
    "softsign": {
        "[1 - 1 / (v + 1) for v in x]": "no-abs",
        "np.divide(x, np.add(x, 1))": "no-abs-numpy",
        "[v / math.fabs(v + 1) for v in x]": "abs-of-sum",
        "1 - 1 / (1 + np.abs(x))": "sign-lost",
        "x + np.abs(x)": "no-brackets",
        "[v / (1 + v * v) for v in x]": None,
    },
    "tanh": {
        "[math.sinh(v) / math.cosh(v) for v in x]": "overflows",
        "[1 - 2 / (e ** (2 * v) + 1) for v in x]": "overflows-above",
        "[(1 - exp(-2 * v)) / (1 + exp(-2 * v)) for v in x]": "overflows-below",
        "np.sinh(x) / np.cosh(x)": "nan",
        "[np.expm1(2 * v) / (np.exp(2 * v) + 1) for v in x]": "nan-above",
        "[np.sign(v) if abs(v) > 700 else 1 - 2 / (exp(2 * v) + 1) for v in x]": None,
        "np.tanh(np.clip(x, -5, 5))": None,
        "[2 * sig(v) - 1 for v in x]": None,
    },
    "elu": {
        "x = arr(x); np.where(x < 0, np.exp(x), x)": "no-minus-one",
        "x = arr(x); np.where(x > 0, x, np.exp(x))": "no-minus-one-at-zero",
        "[v if v >= 0 else e**v / e for v in x]": "minus-one-in-exponent",
        "[max(v, 0) + min(exp(v) - 1, 0) for v in x]": "overflows-above",
        "[max(v, 0) + (v < 0) * np.expm1(v) for v in x]": "nan-above",
        "x = np.array(x); x[x < 0] = np.exp(x[x < 0]) - 1; x": None,
        "[v if v > 0 else 1 - exp(v) for v in x]": None,
    },
    "softplus": {
        "[math.log1p(e**v) for v in x]": "overflows-above",
        "[np.log1p(np.exp(v)) for v in x]": "infinite-above",
        "[v + math.log1p(e**-v) for v in x]": "overflows-below",
        "np.maximum(x, 0)": "plain-relu",
        "np.log1p(np.exp(np.clip(x, -700, 700)))": None,
        "[v if v > 10 else log(1 + exp(v)) for v in x]": None,
    },
    "sigmoid-gradient": {
        "x = arr(x); x - x**2": "input-for-sigmoid",
        "[exp(-v) / (1 + exp(-v)) ** 2 for v in x]": "overflows-below",
        "[exp(v) / (1 + exp(v)) ** 2 for v in x]": "overflows-above",
        "t = np.exp(-arr(x)); 1 / (1 + t) * (t / (1 + t))": "nan-below",
        "np.exp(x) / (1 + np.exp(x)) ** 2": "nan-above",
        "1 / (1 + np.exp(-arr(x)))": "sigmoid-itself",
        "[1 / (1 + e**-v) for v in x]": "sigmoid-itself-overflows",
        "[sig(v) * (1 - v) for v in x]": None,
        "[0 if abs(v) > 10 else sig(v) * sig(-v) for v in x]": None,
    },
    "numpy-relu": {
        "x if x > 0 else 0": "one-number-only",
        "x = arr(x); x if x > 0 else 0": "one-number-only-converted",
        "np.amax(x, axis=0)": "reduces",
        "np.amax(0, x)": "input-as-axis",
        "np.sqrt(np.square(x))": "absolute-value",
        "x * (x > 0)": "no-lists",
        "(x + abs(x)) / 2": "no-lists",
        "[max(0, x[i]) for i in range(len(x))]": "one-axis-only",
        "x[x <= 0] = 0.0; x": "arrays-only",
        "[v if v > 0 else 0 for v in x]": "one-axis-only",
        "np.maximum(np.atleast_1d(x), 0)": None,
        "np.maximum(x, 0).astype(int)": None,
    },
    "image-to-vector": {
        "x.reshape(x.size)": "one-axis",
        "[x.ravel()]": "row",
        "x.reshape(3 * 3 * 2, 1)": "fixed-sizes",
        "x.reshape(len(x) ** 2 * x.shape[2], 1)": "assumes-square",
        "x.T.reshape(-1, 1)": "column-major",
        "np.concatenate([x[..., c].reshape(-1, 1) for c in range(x.shape[2])])": "channel-by-channel",
        "np.vstack(x)": "row-for-each-pixel",
        "np.sort(x, axis=None)[:, None]": None,
        "x.reshape(x.shape[0] * x.shape[1] * 2, 1)": "fixed-sizes",
    },
    "normalize-rows": {
        "n = np.sqrt((x * x).sum(0)); x / np.where(n == 0, 1, n)": "wrong-axis",
        "n = np.sqrt((x * x).sum(1)); n[n == 0] = 1; x / n": "axis-dropped",
        "[row / math.hypot(*row) for row in x]": "nan-for-zero-row",
        "x / np.sqrt(np.sum(x**2))": "one-norm",
        "np.nan_to_num(x / rows(np.sum, x * x))": "no-root",
        "x / np.maximum(rows(np.linalg.norm, x), 1)": None,
        "[row / math.hypot(*row) if row.sum() else row for row in x]": None,
        "np.nan_to_num(x / rows(np.sum, abs(x)))": None,
    },
    "softmax": {
        "[np.exp(row) / sum(np.exp(row)) for row in x]": "no-shift",
        "[[e**v / sum(e**u for u in row) for v in row] for row in x.tolist()]": "no-shift-error",
        "t = np.exp(x - np.max(x)); t / t.sum(1)[:, None]": "one-shift",
        "t = np.exp(x - rows(np.min, x)); t / rows(np.sum, t)": "shift-too-small",
        "np.exp(x - np.logaddexp.reduce(x, axis=0))": "wrong-axis",
        "np.exp(x) / sum(np.exp(x))": "wrong-axis-no-shift",
        "np.exp(x - np.logaddexp.reduce(x.ravel()))": "one-total",
        "t = np.exp(x - rows(np.max, x)); t / np.sum(t)": "one-total-row-shifts",
        "t = np.exp(x - np.max(x, -1)); t / np.sum(t, -1)": "axis-dropped",
        "t = np.exp(np.clip(x, -500, 500)); t / rows(np.sum, t)": None,
        "x / rows(np.sum, x)": None,
    },
    "relu-lab": {
        "((3.0, -6.0), (1.0, -1.0))": "whole-slope",
        "np.array([[3, -5], [1, -1]])": "whole-line",
        "[[2, -3], [1, -2]]": None,  # through all four points, but not between them
        "[[1, -1], [2, -4.02]]": None,
        "[[1, -1], [1, -2], [1, -2]]": None,
        "[[1, -1], [math.nan, 0]]": None,
        "[[1, -1], [10**400, 0]]": None,
        "[1, -1, 2, -4]": None,
    },
}
