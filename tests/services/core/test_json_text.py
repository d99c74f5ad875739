import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.services.core.json_text import MAX_DEPTH, MAX_KEY_LENGTH, JsonTooLarge, parse_json

TEXT = st.text('a,:[]{}"\\\n\u00e9', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(TEXT, inner, min_size=1),
    max_leaves=20,
)


def values_within(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return sum(1 + values_within(each) for each in inner)


@given(VALUES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_values_are_counted_exactly_whatever_the_strings_hold(value, encoding):
    data, count = json.dumps([value], ensure_ascii=False).encode(encoding), values_within([value])
    assert parse_json(data, count) == [value]
    with pytest.raises(JsonTooLarge):
        parse_json(data, count - 1)


def test_a_key_is_limited_and_a_string_is_not():
    longest = "k" * MAX_KEY_LENGTH
    assert parse_json(json.dumps({longest: longest * 2}).encode(), 1) == {longest: longest * 2}
    with pytest.raises(JsonTooLarge, match="a key of more than"):
        parse_json(b'{"%s" : 1}' % (longest + "k").encode(), 1)


def test_nesting_is_limited():
    deepest = b"[" * MAX_DEPTH + b"]" * MAX_DEPTH
    assert parse_json(deepest, 1000)
    with pytest.raises(ValueError, match="nested too deeply"):
        parse_json(b"[%s]" % deepest, 1000)
