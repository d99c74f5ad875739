import collections
import enum
import math
from decimal import Decimal
from fractions import Fraction

import msgpack
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.engine.comparing.comparison import compare
from grader.engine.comparing.wording import describe
from grader.engine.model.codec import Malformed, decode, decode_untrusted, encode
from grader.engine.model.exercise import Tolerance
from grader.engine.model.rendering import render
from grader.engine.model.values import MAX_DEPTH, Allowance, Opaque, Unacceptable, allowance_for
from tests.fixtures.values import plain_data

ROOM = 2**20


def through(value):
    return decode_untrusted(encode(value, ROOM), 0)


def exactly(value):
    """A form that is equal only where types, dtypes and every bit are."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, dict):
        return dict, [(exactly(key), exactly(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [exactly(item) for item in value]
    if isinstance(value, set | frozenset):
        return type(value), value
    return type(value), value if isinstance(value, int) else repr(value)


def nested(depth):
    value = 0
    for _ in range(depth):
        value = [value]
    return value


def tagged(code, *parts):
    return [msgpack.ExtType(code, b""), *parts]


@given(plain_data)
def test_plain_data_comes_back_exactly(value):
    assert exactly(through(value)) == exactly(decode(encode(value, ROOM))) == exactly(value)


@given(plain_data)
def test_a_value_fits_the_allowance_made_for_it(value):
    data = encode([value] * 200, 100 * ROOM)
    assert len(decode_untrusted(data, len(data), allowance_for([decode(data)]))) == 200


@pytest.mark.parametrize("value", [[0] * 2000, [[]] * 200, [[0] * 100] * 20, dict.fromkeys(range(300))])
def test_decoding_stops_at_the_allowance(value):
    with pytest.raises(Unacceptable, match="too large"):
        decode_untrusted(encode(value, ROOM), 0, Allowance())


def test_decoding_stops_within_lists_that_have_not_ended():
    value = []
    for _ in range(10):
        value = [*[1j] * 1000, value]
    before_any_list_ends = encode(value, ROOM)[:-100]
    with pytest.raises(Unacceptable, match="too large"):
        decode_untrusted(before_any_list_ends, 0, Allowance())


class Level(enum.IntEnum):
    HIGH = 3


class Liar(float):
    def __float__(self):
        return 7.0


@pytest.mark.parametrize(
    ("value", "held"),
    [
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (np.bool_(True), True),
        (np.str_("a"), "a"),
        (np.array(2.5), 2.5),
        (np.array(None), None),
        (np.complex64(1j), 1j),
        (Decimal("0.25"), 0.25),
        (Decimal("sNaN"), math.nan),
        (Decimal(2**53 + 1), 2**53 + 1),
        (Fraction(1, 4), 0.25),
        (Fraction(10**30), 10**30),
        (Level.HIGH, 3),
        (Liar(1.0), 1.0),
        (collections.Counter("aa"), {"a": 2}),
        (collections.namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (np.ma.array([1, 2]), np.array([1, 2])),
        (np.arange(2, dtype=">i4"), np.arange(2, dtype="i4")),
        (np.arange(6).reshape(2, 3).T, np.array([[0, 3], [1, 4], [2, 5]])),
        (np.ma.array([1, 2], mask=[0, 1]), Opaque("masked array")),
        (np.ma.masked, Opaque("masked array")),
        (np.timedelta64(1, "M"), Opaque("timedelta64")),
        (range(2), Opaque("range")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_counts_as_what_it_holds(value, held):
    assert exactly(through(value)) == exactly(held)


def test_an_object_array_keeps_its_shape_and_items():
    array = np.empty((1, 2), object)
    array[0] = [[1, 2], 10**30]
    assert through(array).tolist() == [[[1, 2], 10**30]]


def test_stored_bytes_keep_their_meaning():
    stored = bytes.fromhex(
        "9493c700010102 93c70005cb0000000000000000cb3ff0000000000000 92c70004c409400000000000000000"
        "94c70006a37c69319102c4020102"
    )
    assert exactly(decode(stored)) == exactly([(1, 2), 1j, 2**70, np.array([1, 2], "i1")])


def test_depth_is_limited_on_both_sides():
    assert through(nested(MAX_DEPTH)) == nested(MAX_DEPTH)
    with pytest.raises(Unacceptable, match="100 levels"):
        encode(nested(MAX_DEPTH + 1), ROOM)
    for depth in (MAX_DEPTH + 1, 5000):
        with pytest.raises(Unacceptable, match="100 levels"):
            decode_untrusted(b"\x91" * depth + b"\x00", 0)


def test_values_far_larger_than_their_memory_are_refused():
    doubled = [0]
    for _ in range(60):
        doubled = [doubled, doubled]
    for value in (doubled, np.broadcast_to(0.0, (10**6, 10**6)), "x" * (ROOM + 1)):
        with pytest.raises(Unacceptable, match="too large"):
            encode(value, ROOM)


def test_keys_that_would_collide_are_refused_before_they_are_hashed():
    members = [tagged(4, (n * (2**61 - 1)).to_bytes(12)) for n in range(20_000)]
    with pytest.raises(Unacceptable, match="too large"):
        decode_untrusted(msgpack.packb(tagged(2, *members)), 0)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\x01\x02",
        b"\xdd\xff\xff\xff\xff",
        msgpack.packb(msgpack.ExtType(1, b"")),
        msgpack.packb(msgpack.Timestamp(1)),
        msgpack.packb(tagged(6, "|O", [1], bytes(8))),
        msgpack.packb(tagged(6, "<f8", [2], bytes(8))),
        msgpack.packb(tagged(6, "<f8", [], bytes(8))),
        msgpack.packb(tagged(6, "<U1", [1], b"\xff" * 4)),
        msgpack.packb(tagged(2, [1])),
        msgpack.packb(tagged(7, [1], [msgpack.ExtType(1, b""), 1, 2])),
    ],
)
def test_bytes_that_we_never_write_are_malformed(data):
    with pytest.raises(Malformed):
        decode_untrusted(data, 0)


forged = st.recursive(
    st.integers(-2, 3)
    | st.sampled_from([2**62, 0.5, None, "<f8", "|b1", "<U1", "|S0", "<U99999999999", b"", bytes(8)])
    | st.builds(msgpack.ExtType, st.integers(0, 11), st.just(b"")),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.builds(lambda code, parts: tagged(code, *parts), st.integers(1, 10), st.lists(inner, max_size=3))
    ),
).map(msgpack.packb)


@st.composite
def damaged(draw):
    data = bytearray(encode(draw(plain_data), ROOM))
    for _ in range(draw(st.integers(1, 3))):
        data[draw(st.integers(0, len(data) - 1))] = draw(st.integers(0, 255))
    return bytes(data)


@settings(max_examples=600)
@given(st.binary(max_size=40) | forged | damaged(), st.sampled_from([[[], []], [[1.0]] * 20, {1: 2}, 0.5]))
@example(msgpack.packb([tagged(6, "<f8", [2**59, 0], b""), 1]), [[], []])
def test_any_bytes_are_refused_or_can_be_judged_and_shown(data, want):
    try:
        got = decode_untrusted(data, 0)
    except (Malformed, Unacceptable):
        return
    text = render(got)
    for order in ("exact", "any"):
        if difference := compare(got, want, Tolerance(order=order)):
            text += describe(difference, got, want)
    assert b"\0" not in text.encode()
    assert len(text) < 10_000
