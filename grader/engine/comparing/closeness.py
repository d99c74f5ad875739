"""When two numbers match: the rule, and a numpy sieve that spares it most of a large value."""

import cmath
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.engine.model.exercise import Tolerance

_EXACT_IN_FLOAT = 2**53
_CHUNK = 15_000  # so that the steps' temporary arrays stay in the CPU's cache


def allowed_error(want: complex, tolerance: Tolerance) -> float:
    if isinstance(want, int):
        return tolerance.abs
    return tolerance.abs + tolerance.rel * math.hypot(want.real, want.imag)


def error_between(got: complex, want: complex) -> float:
    """The distance between two finite numbers, with no rounding of large ints."""
    gap: float | Fraction
    if any(isinstance(n, int) and abs(n) > _EXACT_IN_FLOAT for n in (got, want)):
        gap = Fraction(got.real) - Fraction(want.real)
        if abs(gap) > 1e308:
            return math.inf
    else:
        gap = got.real - want.real
    return math.hypot(gap, got.imag - want.imag)


def is_finite(number: complex) -> bool:
    return isinstance(number, int) or cmath.isfinite(number)


def numbers_match(got: complex, want: complex, tolerance: Tolerance) -> bool:
    if got == want:
        return True
    if isinstance(got, int) and isinstance(want, int):
        return False
    if is_finite(got) and is_finite(want):
        return error_between(got, want) <= allowed_error(want, tolerance)
    if is_finite(got) or is_finite(want):
        return False
    if isinstance(got, float) and isinstance(want, float):
        return math.isnan(got) and math.isnan(want)
    return numbers_match(got.real, want.real, tolerance) and numbers_match(got.imag, want.imag, tolerance)


@dataclass(frozen=True)
class Block:
    """A rectangular value that holds only numbers."""

    values: NDArray[Any]
    is_int: NDArray[np.bool_] | bool
    containers: tuple[frozenset[type], ...]  # the sequence types at each depth

    def flat(self, part: slice) -> "Block":
        is_int = self.is_int if isinstance(self.is_int, bool) else self.is_int.reshape(-1)[part]
        return Block(self.values.reshape(-1)[part], is_int, ())


def as_block(value: object) -> Block | None:
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        return Block(value, kind in "iu", (frozenset([np.ndarray]),)) if kind in "iufc" else None
    level: list[Any] = [value]
    shape, containers = [], []
    while (kinds := frozenset(map(type, level))) and kinds <= {list, tuple}:
        lengths = set(map(len, level))
        if len(lengths) > 1:
            return None
        shape.append(lengths.pop())
        containers.append(kinds)
        level = list(chain.from_iterable(level))
    if not kinds <= {int, float, complex} or len(shape) > 32:
        return None
    try:
        values = np.array(level, complex if complex in kinds else float).reshape(shape)
    except OverflowError:
        return None
    if int not in kinds or len(kinds) == 1:
        return Block(values, int in kinds, tuple(containers))
    is_int = np.fromiter(map(isinstance, level, repeat(int)), bool, len(level))
    return Block(values, is_int.reshape(shape), tuple(containers))


def doubtful(got: Block, want: Block, tolerance: Tolerance) -> NDArray[np.bool_]:
    """Mark the positions, in blocks of one shape, that `numbers_match` has to look at."""
    if got.values.dtype.kind in "iu" and want.values.dtype.kind in "iu":
        return np.asarray(got.values != want.values)
    if want.values.size > _CHUNK:
        got, shape, want = got.flat(slice(None)), want.values.shape, want.flat(slice(None))
        parts = (slice(start, start + _CHUNK) for start in range(0, want.values.size, _CHUNK))
        marks = [doubtful(got.flat(part), want.flat(part), tolerance) for part in parts]
        return np.concatenate(marks).reshape(shape)
    wide = complex if "c" in (got.values.dtype.kind, want.values.dtype.kind) else float
    with np.errstate(all="ignore"):
        g, w = got.values.astype(wide, copy=False), want.values.astype(wide, copy=False)
        size = np.abs(w)
        allowed = tolerance.rel * size
        allowed += tolerance.abs
        if want.is_int is not False:
            allowed = np.where(want.is_int, np.where(got.is_int, 0, tolerance.abs), allowed)
        sure = ((np.abs(g - w) <= allowed) & np.isfinite(size)) | (g == w)
        if wide is float:
            sure |= np.isnan(g) & np.isnan(w)
        if got.is_int is not False or want.is_int is not False:
            rounded = np.maximum(size, np.abs(g)) >= _EXACT_IN_FLOAT
            sure &= ~(rounded & (got.is_int | want.is_int))
    return np.asarray(~sure)
