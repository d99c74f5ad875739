"""Values to bytes. Exercise versions store these, so the codes below never change meaning."""

import enum
import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgpack
import numpy as np

from grader.engine.model import libraries
from grader.engine.model.records import ArrayLike, Record
from grader.engine.model.tables import Table
from grader.engine.model.values import (
    Opaque,
    levels,
    too_large,
)


class Tag(enum.Enum):
    """What MessagePack lacks travels as a list that starts with one of these."""

    TUPLE = 1
    SET = 2
    FROZENSET = 3
    BIG_INT = 4
    COMPLEX = 5
    ARRAY = 6
    OBJECT_ARRAY = 7
    OPAQUE = 8
    RECORD = 9
    FLOAT32 = 10  # a float that says how precise it is


MARK = {tag: msgpack.ExtType(tag.value, b"") for tag in Tag}
NUMERIC_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilBHILefdFD"}
_NOT_YET_LOW = (Record, np.ndarray)


def encode(value: object, max_bytes: int, as_input: bool = False) -> bytes:
    """Subclasses and numpy's scalars become the built-in values they hold; unknown objects, Opaque.

    `as_input` also makes Opaque what can be compared, but would not come back as it was.
    """
    _refuse_if_unbounded(value, max_bytes)
    room = max_bytes

    def lower(item: object) -> object:
        nonlocal room
        # Counted before the copy, since a broadcast view is far larger than the memory it takes.
        room -= item.nbytes if isinstance(item, np.ndarray) and item.dtype.kind != "O" else 0
        if room < 0:
            raise too_large()
        if type(item) is Table or type(item) is ArrayLike:
            _refuse_if_unbounded(item, max_bytes)
        lowered = _lower(Opaque(type(item).__name__) if as_input and libraries.is_one_way(item) else item)
        return lower(lowered) if isinstance(lowered, _NOT_YET_LOW) else lowered

    data: bytes = msgpack.packb(value, default=lower, strict_types=True, unicode_errors="surrogatepass")
    if len(data) > max_bytes:
        raise too_large()
    return data


def _refuse_if_unbounded(value: object, max_items: int) -> None:
    for _ in levels(value, max_items):
        pass


def _lower(value: Any) -> object:
    """One step towards what MessagePack knows. Base-class methods pass over a subclass's overrides."""
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, tuple):
        return [MARK[Tag.TUPLE], *value]
    if isinstance(value, np.ndarray):
        return _lower_array(value)
    if value is None or isinstance(value, bool | np.bool_):
        return None if value is None else bool(value)
    if isinstance(value, int):
        return _lower_int(int.__int__(value))
    if isinstance(value, np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, np.floating):
        return [MARK[Tag.FLOAT32], float(value)] if isinstance(value, np.float32) else float(value)
    if isinstance(value, complex | np.complexfloating):
        return [MARK[Tag.COMPLEX], float(value.real), float(value.imag)]
    if isinstance(value, Decimal | Fraction):
        return _lower_exact_number(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, set | frozenset):
        return [MARK[Tag.SET if isinstance(value, set) else Tag.FROZENSET], *value]
    if isinstance(value, bytes | list):
        return bytes(value) if isinstance(value, bytes) else list(value)
    if isinstance(value, Record):
        return [MARK[Tag.RECORD], type(value).__name__, *vars(value).values()]
    if isinstance(value, Opaque):
        return [MARK[Tag.OPAQUE], value.type_name]
    if type(value) is not dict and (plain := libraries.to_plain(value)) is not None:
        return plain if isinstance(plain, _NOT_YET_LOW) else _lower(plain)
    return dict(value) if isinstance(value, dict) else [MARK[Tag.OPAQUE], type(value).__name__]


def _lower_int(value: int) -> object:
    if -(2**63) <= value < 2**64:
        return value
    return [MARK[Tag.BIG_INT], value.to_bytes(value.bit_length() // 8 + 1, signed=True)]


def _lower_exact_number(value: Decimal | Fraction) -> object:
    if isinstance(value, Decimal) and not value.is_finite():
        return math.nan if value.is_nan() else float(value)
    whole = int(value)
    return _lower_int(whole) if whole == value or whole.bit_length() > 1023 else float(value)


def _lower_array(array: Any) -> object:
    # Looked up by name: importing numpy.ma for this would slow every start.
    if type(array) is not np.ndarray and np.any(getattr(array, "mask", False)):
        return [MARK[Tag.OPAQUE], "masked array"]
    array = np.asarray(array)
    kind = array.dtype.kind
    if kind not in "biufcSUTO":
        plain = libraries.to_plain(array)
        return [MARK[Tag.OPAQUE], f"{array.dtype.name} array"] if plain is None else plain
    if array.ndim == 0:
        return _lower(array[()])
    if kind in "OT":
        return [MARK[Tag.OBJECT_ARRAY], list(array.shape), array.ravel().tolist()]
    dtype = array.dtype.newbyteorder("=")
    if kind in "fc" and dtype.str not in NUMERIC_DTYPES:
        dtype = np.dtype(float if kind == "f" else complex)
    return [MARK[Tag.ARRAY], dtype.str, list(array.shape), array.astype(dtype, copy=False).tobytes()]
