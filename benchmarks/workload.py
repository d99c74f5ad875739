"""The submissions that the benchmarks send to `sigmoid-relu`, and the verdicts that they must get."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from grader.bundled import EXERCISES
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.engine.model.exercise import BuiltExercise
from grader.engine.sandbox.warm import Sandbox

SLUG = "sigmoid-relu"
CASES = 10
WRONG_EVERY = 5

# A leak of 0 is the ReLU. Any other is wrong in each case that has a negative input.
NUMPY = """\
import numpy as np

def solve(xs):
    x = np.asarray(xs, dtype=float)
    small = np.exp(-np.abs(x))
    sigmoid = np.where(x >= 0, 1, small) / (1 + small)
    return np.column_stack([sigmoid, np.maximum(x, {leak} * x)]).tolist()
"""
MATH = """\
import math

def sigmoid(x):
    small = math.exp(-abs(x))
    return (1 if x >= 0 else small) / (1 + small)

def solve(xs):
    return [[sigmoid(x), max(float(x), {leak} * float(x))] for x in xs]
"""
_WITHOUT_NEGATIVES = (2, 4)  # "empty list" and "very positive"
_serials = itertools.count()


class Work(NamedTuple):
    source: str
    verdicts: list[str]  # for each case

    def anew(self) -> "Work":
        """Code that no cache has seen, not even one that ignores comments."""
        return Work(f"{self.source}\nSERIAL = {next(_serials)}\n", self.verdicts)

    def check(self, verdicts: list[str]) -> None:
        if verdicts != self.verdicts:
            raise SystemExit(f"Misjudged as {verdicts}, instead of {self.verdicts}:\n{self.source}")


def right(template: str = NUMPY) -> Work:
    return Work(template.format(leak=0), ["passed"] * CASES)


def wrong(template: str = NUMPY) -> Work:
    verdicts = ["passed" if case in _WITHOUT_NEGATIVES else "wrong" for case in range(CASES)]
    return Work(template.format(leak=0.03), verdicts)


def mixed(template: str = NUMPY) -> Iterator[Work]:
    """Endless, and safe to share between threads, which a generator is not."""
    return map(Work.anew, itertools.cycle([right(template)] * (WRONG_EVERY - 1) + [wrong(template)]))


def built_exercise(sandbox: Sandbox) -> BuiltExercise:
    return build(sandbox, read_folder(EXERCISES / SLUG))
