"""Values to bytes and back, on MessagePack. Decoding runs no code and trusts nothing.

Exercise versions store these bytes, so the codes below never change meaning.
"""

import enum
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgpack
import numpy as np

from grader.engine.model.values import (
    Allowance,
    Opaque,
    Unacceptable,
    largest_allowance,
    levels,
    too_deep,
    too_large,
)


class _Tag(enum.Enum):
    """What MessagePack lacks travels as a list that starts with one of these."""

    TUPLE = 1
    SET = 2
    FROZENSET = 3
    BIG_INT = 4
    COMPLEX = 5
    ARRAY = 6
    OBJECT_ARRAY = 7
    OPAQUE = 8


_MARK = {tag: msgpack.ExtType(tag.value, b"") for tag in _Tag}
_PLAIN = {type(None), bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict}
_PLAIN |= {np.ndarray, Opaque}
_NUMERIC_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilBHILefdFD"}
_SHORT_LIST = 4096


class Malformed(Exception):
    """Bytes that `encode` did not write."""


def encode(value: object, max_bytes: int) -> bytes:
    """Subclasses and numpy's scalars become the built-in values they hold; other objects, Opaque."""
    for _ in levels(value, max_items=max_bytes):
        pass
    room = max_bytes

    def lower(item: object) -> object:
        nonlocal room
        # Counted before the copy, since a broadcast view is far larger than the memory it takes.
        room -= item.nbytes if isinstance(item, np.ndarray) and item.dtype.kind != "O" else 0
        if room < 0:
            raise too_large()
        return _lower(item)

    data: bytes = msgpack.packb(value, default=lower, strict_types=True, unicode_errors="surrogatepass")
    if len(data) > max_bytes:
        raise too_large()
    return data


def _lower(value: Any) -> object:
    """One step towards what MessagePack knows. Base-class methods pass over a subclass's overrides."""
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, tuple):
        return [_MARK[_Tag.TUPLE], *value]
    if isinstance(value, np.ndarray):
        return _lower_array(value)
    if value is None or isinstance(value, bool | np.bool_):
        return None if value is None else bool(value)
    if isinstance(value, int):
        return _lower_int(int.__int__(value))
    if isinstance(value, np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, complex | np.complexfloating):
        return [_MARK[_Tag.COMPLEX], float(value.real), float(value.imag)]
    if isinstance(value, Decimal | Fraction):
        return _lower_exact_number(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, set | frozenset):
        return [_MARK[_Tag.SET if isinstance(value, set) else _Tag.FROZENSET], *value]
    if isinstance(value, bytes | list):
        return bytes(value) if isinstance(value, bytes) else list(value)
    if isinstance(value, dict):
        return dict(value)
    return [_MARK[_Tag.OPAQUE], value.type_name if isinstance(value, Opaque) else type(value).__name__]


def _lower_int(value: int) -> object:
    if -(2**63) <= value < 2**64:
        return value
    return [_MARK[_Tag.BIG_INT], value.to_bytes(value.bit_length() // 8 + 1, signed=True)]


def _lower_exact_number(value: Decimal | Fraction) -> object:
    if isinstance(value, Decimal) and not value.is_finite():
        return math.nan if value.is_nan() else float(value)
    whole = int(value)
    return _lower_int(whole) if whole == value or whole.bit_length() > 1023 else float(value)


def _lower_array(array: Any) -> object:
    # Looked up by name: importing numpy.ma for this would slow every start.
    if type(array) is not np.ndarray and np.any(getattr(array, "mask", False)):
        return [_MARK[_Tag.OPAQUE], "masked array"]
    array = np.asarray(array)
    kind = array.dtype.kind
    if kind not in "biufcSUTO":
        return [_MARK[_Tag.OPAQUE], f"{array.dtype.name} array"]
    if array.ndim == 0:
        return _lower(array[()])
    if kind in "OT":
        return [_MARK[_Tag.OBJECT_ARRAY], list(array.shape), array.ravel().tolist()]
    dtype = array.dtype.newbyteorder("=")
    if kind in "fc" and dtype.str not in _NUMERIC_DTYPES:
        dtype = np.dtype(float if kind == "f" else complex)
    return [_MARK[_Tag.ARRAY], dtype.str, list(array.shape), array.astype(dtype, copy=False).tobytes()]


def decode(data: bytes) -> Any:
    """For bytes that we encoded or have already checked. Arrays are read-only, which spares a copy."""
    return _unpack(data, list_hook=_raise_list)


def decode_writable(data: bytes) -> Any:
    def raise_list(items: list[Any]) -> object:
        value = _raise_list(items)
        return value.copy() if type(value) is np.ndarray else value

    return _unpack(data, list_hook=raise_list)


def decode_untrusted(data: bytes, expected_bytes: int, allowance: Allowance | None = None) -> Any:
    """Raises Malformed or Unacceptable, and nothing else, whatever the bytes are.

    One byte can stand for a whole empty list, and keys can be chosen to collide, which takes quadratic
    time. So both are counted, and decoding stops as soon as the allowance is used up.
    """
    largest = largest_allowance(expected_bytes)
    containers_left, items_left, keys_left = map(min, allowance or largest, largest)
    longest = min(items_left, largest.containers)
    tags_left = containers_left + items_left

    def read_tag(code: int, _: bytes) -> _Tag:
        """A list is counted only once it ends, and until then may nest any number of tagged numbers."""
        nonlocal tags_left
        if (tags_left := tags_left - 1) < 0:
            raise too_large()
        return _Tag(code)

    def spend(items: int, keys: int) -> None:
        nonlocal containers_left, items_left, keys_left
        containers_left -= 1
        items_left -= items
        keys_left -= keys
        if containers_left < 0 or items_left < 0 or keys_left < 0:
            raise too_large()

    def raise_list(items: list[Any]) -> object:
        tag = items[0] if items else None
        if type(tag) is not _Tag:
            spend(len(items), 0)
            return items
        if tag is not _Tag.COMPLEX and tag is not _Tag.BIG_INT:  # A number is one item of its container.
            spend(len(items), len(items) - 1 if tag is _Tag.SET or tag is _Tag.FROZENSET else 0)
        return _raise_list(items)

    def raise_dict(pairs: list[tuple[Any, Any]]) -> object:
        spend(len(pairs), len(pairs))
        return dict(pairs)

    try:
        if longest > _SHORT_LIST:
            # A dry run allocates nothing, so headers that promise more than follows cost nothing.
            dry_run = msgpack.Unpacker(max_buffer_size=len(data) + 1, read_size=len(data) + 1)
            dry_run.feed(data)
            dry_run.skip()
        value = _unpack(
            data,
            ext_hook=read_tag,
            list_hook=raise_list,
            object_pairs_hook=raise_dict,
            max_array_len=longest,
            max_map_len=min(longest, keys_left),
        )
    except Unacceptable:
        raise
    except (msgpack.StackError, RecursionError):
        raise too_deep() from None
    except (msgpack.UnpackException, ValueError, TypeError, OverflowError) as error:
        if "exceeds max_" in str(error):  # msgpack has no class for a list or map that is too long
            raise too_large() from None
        raise Malformed(type(error).__name__) from None
    if not all(kinds <= _PLAIN for _, kinds in levels(value, max_items=len(data))):
        raise Malformed("not plain data")
    return value


def _unpack(
    data: bytes, ext_hook: Callable[[int, bytes], _Tag] = lambda code, _: _Tag(code), **options: object
) -> Any:
    return msgpack.unpackb(
        data,
        ext_hook=ext_hook,
        strict_map_key=False,
        unicode_errors="surrogatepass",
        **options,
    )


def _raise_list(items: list[Any]) -> object:
    if not items or type(items[0]) is not _Tag:
        return items
    match items:
        case [_Tag.TUPLE, *members]:
            return tuple(members)
        case [_Tag.SET, *members]:
            return set(members)
        case [_Tag.FROZENSET, *members]:
            return frozenset(members)
        case [_Tag.BIG_INT, bytes(raw)]:
            return int.from_bytes(raw, signed=True)
        case [_Tag.COMPLEX, float(real), float(imag)]:
            return complex(real, imag)
        case [_Tag.ARRAY, str(dtype), list([_, *_] as shape), bytes(raw)]:
            return _raise_array(dtype, raw).reshape(shape)
        case [_Tag.OBJECT_ARRAY, list([_, *_] as shape), list(members)]:
            return np.fromiter(members, dtype=object, count=len(members)).reshape(shape)
        case [_Tag.OPAQUE, str(type_name)]:
            return Opaque(type_name[:80])
    raise ValueError("unknown form")


def _raise_array(dtype: str, raw: bytes) -> Any:
    if dtype == "|b1":
        return np.frombuffer(raw, np.uint8) != 0
    # np.dtype() parses a small language of its own, so it sees only the forms that we write.
    is_text = dtype[:2] in ("<U", ">U", "|S") and dtype[2:].isdecimal()
    if not is_text and dtype not in _NUMERIC_DTYPES:
        raise ValueError("unknown dtype")
    if dtype[1] == "U" and np.frombuffer(raw, f"{dtype[0]}u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not Unicode")
    return np.frombuffer(raw, dtype)
