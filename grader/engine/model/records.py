"""The base of the plain data that stands for a library's object, such as a DataFrame."""

from dataclasses import dataclass
from typing import Any

import numpy as np


class Record:
    """A dataclass that crosses the sandbox's wall as its class's name and its fields, in order.

    Exercise versions store both, so neither may change.
    """

    def is_sound(self) -> bool:
        """Whether it can be compared and shown. Any plain value may have been sent for any field."""
        raise NotImplementedError


@dataclass(frozen=True)
class ArrayLike(Record):
    """A tensor, a pandas Index or the like. The judge sees only `value`; the rest makes it real again."""

    kind: str
    dtype: str
    detail: Any
    value: Any  # an array or, with no dimensions, its one item

    def is_sound(self) -> bool:
        return are_texts(self.kind, self.dtype) and type(self.value) in (
            np.ndarray,
            bool,
            int,
            float,
            complex,
        )


def are_texts(*values: object) -> bool:
    return all(type(value) is str and len(value) <= 200 for value in values)


def is_tuple_of(value: object, kind: type) -> bool:
    return type(value) is tuple and all(type(item) is kind for item in value)


def is_vector(value: object, kinds: str) -> bool:
    return type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in kinds


def object_array(items: list[Any]) -> Any:
    """One-dimensional, even where the items are sequences."""
    return np.fromiter(items, dtype=object, count=len(items))
