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

from grader.engine.model import libraries
from grader.engine.model.plots import Panel, Plot
from grader.engine.model.records import ArrayLike, Record
from grader.engine.model.tables import Column, Table
from grader.engine.model.times import TIMES
from grader.engine.model.values import (
    PARTS,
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
    RECORD = 9
    FLOAT32 = 10  # a float that says how precise it is


_MARK = {tag: msgpack.ExtType(tag.value, b"") for tag in _Tag}
_PLAIN = {type(None), bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict}
_PLAIN |= {np.ndarray, Opaque, Table, Plot, *TIMES, *PARTS}
_RECORDS = {kind.__name__: kind for kind in (ArrayLike, Table, Plot, *TIMES, *PARTS)}
_NUMBER_TAGS = (_Tag.COMPLEX, _Tag.BIG_INT, _Tag.FLOAT32)
_FEW_BITS = {"<f4": 32, "<c8": 32, "float32": 32, "complex64": 32, "<f2": 16, "float16": 16, "bfloat16": 16}
_NUMERIC_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilBHILefdFD"}
_NOT_YET_LOW = (Record, np.ndarray)
_SHORT_LIST = 4096


class Malformed(Exception):
    """Bytes that `encode` did not write."""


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
        return [_MARK[_Tag.FLOAT32], float(value)] if isinstance(value, np.float32) else float(value)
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
    if isinstance(value, Record):
        return [_MARK[_Tag.RECORD], type(value).__name__, *vars(value).values()]
    if isinstance(value, Opaque):
        return [_MARK[_Tag.OPAQUE], value.type_name]
    if type(value) is not dict and (plain := libraries.to_plain(value)) is not None:
        return plain if isinstance(plain, _NOT_YET_LOW) else _lower(plain)
    return dict(value) if isinstance(value, dict) else [_MARK[_Tag.OPAQUE], type(value).__name__]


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
        plain = libraries.to_plain(array)
        return [_MARK[_Tag.OPAQUE], f"{array.dtype.name} array"] if plain is None else plain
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


def decode_lossless(data: bytes) -> Any:
    """For encoding again: a tensor stays marked as one, where `decode` gives just its array."""
    return _unpack(data, list_hook=lambda items: _raise_list(items, lambda record: record))


def decode_writable(data: bytes, gradients: bool = True) -> Any:
    """For code in the sandbox, which gets real DataFrames, tensors and figures."""

    def to_real(record: Record) -> object:
        real = libraries.to_real(record)
        is_tensor = isinstance(record, ArrayLike) and record.kind == "tensor"
        return real.detach() if is_tensor and not gradients else real

    def raise_list(items: list[Any]) -> object:
        value = _raise_list(items, to_real)
        return value.copy() if type(value) is np.ndarray else value

    return _unpack(data, list_hook=raise_list)


def float_bits(data: bytes) -> int:
    """The width of the least precise floats in a value: 16, 32 or 64."""
    found = {64}
    signs = (msgpack.packb(_MARK[_Tag.FLOAT32]), *map(msgpack.packb, _FEW_BITS))

    def note(items: list[Any]) -> None:
        match items:
            case [_Tag.FLOAT32, _]:
                found.add(32)
            case [_Tag.ARRAY, dtype, *_] | [_Tag.RECORD, "ArrayLike", _, dtype, *_]:
                found.add(_FEW_BITS.get(dtype, 64))

    if any(sign in data for sign in signs):  # Most values need no decoding.
        _unpack(data, list_hook=note)
    return min(found)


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
        if tag is _Tag.RECORD:
            return _raise_list(items, check_record)
        if tag not in _NUMBER_TAGS:  # A number is one item of its container.
            spend(len(items), len(items) - 1 if tag is _Tag.SET or tag is _Tag.FROZENSET else 0)
        return _raise_list(items)

    def check_record(record: Record) -> object:
        if not record.is_sound():
            raise ValueError("unsound record")
        if not isinstance(record, (ArrayLike, *TIMES)):  # These are their array, or one item.
            spend(len(vars(record)), 0)
        return _for_judging(record)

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
    parts = 0  # Each must be a field of its whole: loose, it could be neither compared nor shown.
    for level, kinds in levels(value, max_items=len(data)):
        if not kinds <= _PLAIN:
            raise Malformed("not plain data")
        if not kinds.isdisjoint((Table, Plot, *PARTS)):
            parts += sum((type(item) in PARTS) - _count_parts(item) for item in level)
    if parts:
        raise Malformed("a part without its whole")
    return value


def _count_parts(whole: object) -> int:
    match whole:
        case Table():
            return len(whole.columns) + len(whole.index)
        case Column():
            return whole.categories is not None
        case Plot():
            return len(whole.panels)
        case Panel():
            return len(whole.layers) + 2
    return 0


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


def _for_judging(record: Record) -> object:
    return record.value if isinstance(record, ArrayLike) else record


def _raise_list(items: list[Any], finish: Callable[[Record], object] = _for_judging) -> object:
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
        case [_Tag.FLOAT32, float(number)]:
            return number
        case [_Tag.RECORD, str(name), *fields] if name in _RECORDS:
            return finish(_RECORDS[name](*fields))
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
