"""Values to bytes and back, on MessagePack. Decoding runs no code and trusts nothing."""

from collections.abc import Callable
from typing import Any

import msgpack
import numpy as np

from grader.engine.model import libraries
from grader.engine.model.encoding import MARK, NUMERIC_DTYPES, Tag
from grader.engine.model.encoding import encode as encode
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

_PLAIN = {type(None), bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict}
_PLAIN |= {np.ndarray, Opaque, Table, Plot, *TIMES, *PARTS}
_RECORDS = {kind.__name__: kind for kind in (ArrayLike, Table, Plot, *TIMES, *PARTS)}
_NUMBER_TAGS = (Tag.COMPLEX, Tag.BIG_INT, Tag.FLOAT32)
_FEW_BITS = {"<f4": 32, "<c8": 32, "float32": 32, "complex64": 32, "<f2": 16, "float16": 16, "bfloat16": 16}
_SHORT_LIST = 4096


class Malformed(Exception):
    """Bytes that `encode` did not write."""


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
    signs = (msgpack.packb(MARK[Tag.FLOAT32]), *map(msgpack.packb, _FEW_BITS))

    def note(items: list[Any]) -> None:
        match items:
            case [Tag.FLOAT32, _]:
                found.add(32)
            case [Tag.ARRAY, dtype, *_] | [Tag.RECORD, "ArrayLike", _, dtype, *_]:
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

    def read_tag(code: int, _: bytes) -> Tag:
        """A list is counted only once it ends, and until then may nest any number of tagged numbers."""
        nonlocal tags_left
        if (tags_left := tags_left - 1) < 0:
            raise too_large()
        return Tag(code)

    def spend(items: int, keys: int) -> None:
        nonlocal containers_left, items_left, keys_left
        containers_left -= 1
        items_left -= items
        keys_left -= keys
        if containers_left < 0 or items_left < 0 or keys_left < 0:
            raise too_large()

    def raise_list(items: list[Any]) -> object:
        tag = items[0] if items else None
        if type(tag) is not Tag:
            spend(len(items), 0)
            return items
        if tag is Tag.RECORD:
            return _raise_list(items, check_record)
        if tag not in _NUMBER_TAGS:  # A number is one item of its container.
            spend(len(items), len(items) - 1 if tag is Tag.SET or tag is Tag.FROZENSET else 0)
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
    data: bytes, ext_hook: Callable[[int, bytes], Tag] = lambda code, _: Tag(code), **options: object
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
    if not items or type(items[0]) is not Tag:
        return items
    match items:
        case [Tag.TUPLE, *members]:
            return tuple(members)
        case [Tag.SET, *members]:
            return set(members)
        case [Tag.FROZENSET, *members]:
            return frozenset(members)
        case [Tag.BIG_INT, bytes(raw)]:
            return int.from_bytes(raw, signed=True)
        case [Tag.COMPLEX, float(real), float(imag)]:
            return complex(real, imag)
        case [Tag.ARRAY, str(dtype), list([_, *_] as shape), bytes(raw)]:
            return _raise_array(dtype, raw).reshape(shape)
        case [Tag.OBJECT_ARRAY, list([_, *_] as shape), list(members)]:
            return np.fromiter(members, dtype=object, count=len(members)).reshape(shape)
        case [Tag.OPAQUE, str(type_name)]:
            return Opaque(type_name[:80])
        case [Tag.FLOAT32, float(number)]:
            return number
        case [Tag.RECORD, str(name), *fields] if name in _RECORDS:
            return finish(_RECORDS[name](*fields))
    raise ValueError("unknown form")


def _raise_array(dtype: str, raw: bytes) -> Any:
    if dtype == "|b1":
        return np.frombuffer(raw, np.uint8) != 0
    # np.dtype() parses a small language of its own, so it sees only the forms that we write.
    is_text = dtype[:2] in ("<U", ">U", "|S") and dtype[2:].isdecimal()
    if not is_text and dtype not in NUMERIC_DTYPES:
        raise ValueError("unknown dtype")
    if dtype[1] == "U" and np.frombuffer(raw, f"{dtype[0]}u4").max(initial=0) > 0x10FFFF:
        raise ValueError("not Unicode")
    return np.frombuffer(raw, dtype)
