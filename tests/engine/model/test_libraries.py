"""Libraries' objects through the codec: what the judge sees of them, and what comes back in the sandbox."""

import datetime as dt
import subprocess
import sys
from zoneinfo import ZoneInfo

import msgpack
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from grader.engine.comparing.comparison import compare
from grader.engine.comparing.sketching import figures_of
from grader.engine.comparing.table_feedback import table_cause, table_grid, table_pair
from grader.engine.comparing.wording import describe
from grader.engine.model import codec
from grader.engine.model.exercise import Tolerance
from grader.engine.model.rendering import render, with_kind
from grader.engine.model.tables import Column, Table
from grader.engine.model.values import Opaque, Unacceptable, allowance_for
from grader.web.shared.charts.sketch_chart import sketch_charts
from tests.fixtures.values import frames

ROOM = 2**24
AUTUMN = pd.date_range("2024-10-27 01:00", periods=4, freq="h", tz="Europe/Paris")  # The clocks go back.
EVERY_KIND = pd.DataFrame(
    {
        "zoned": AUTUMN.insert(1, pd.NaT)[:4],
        "offset": AUTUMN.tz_convert(dt.timezone(dt.timedelta(hours=-3))),
        "utc": AUTUMN.tz_convert("UTC"),
        "waited": pd.to_timedelta([1, 2, None, 4], unit="D"),
        "quarter": pd.period_range("2024Q1", periods=4, freq="Q"),
        "band": pd.cut([1, 5, 9, np.nan], [0, 4, 10]),
        "span": pd.interval_range(0, 4),
        "size": pd.Categorical(list("sslm"), list("smlx"), ordered=True),
        "name": ["a", None, "b", "a"],
        "count": pd.array([1, None, 2**62, 4], "Int64"),
        "share": pd.array([0.5, None, 1, 2], "Float32"),
        "words": [["a"], [], None, {"b": 1}],
        "day": [dt.date(2024, 1, n) for n in range(1, 5)],
    },
    index=pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["letter", None]),
)


def judged(value):
    data = codec.encode(value, ROOM)
    return codec.decode_untrusted(data, len(data), allowance_for([codec.decode(data)]))


def restored(value):
    return codec.decode_writable(codec.encode(codec.decode_lossless(codec.encode(value, ROOM)), ROOM))


def figure():
    axes = Figure().subplots()
    axes.plot([1, 2], [3, 4], label="loss")
    axes.bar([1, 2], [5, 6])
    axes.scatter([1], [2])
    axes.axhline(2)
    axes.fill_between([1, 2], [1, 2])
    axes.imshow(np.eye(2))
    axes.set(xlabel="epoch", title="Training")
    return axes.figure


@pytest.mark.parametrize(
    "frame",
    [
        EVERY_KIND,
        EVERY_KIND.drop(columns="offset").iloc[:0],
        pd.DataFrame(index=[2, 1], columns=pd.Index([])),
        EVERY_KIND.set_index("zoned"),
        EVERY_KIND.set_index("band"),
        EVERY_KIND[["count", "share"]].unstack(),
        pd.DataFrame(np.eye(2), columns=["a", "a"]),
        pd.DataFrame(np.eye(4), columns=AUTUMN),
    ],
)
def test_a_frame_comes_back_as_it_was(frame):
    pd.testing.assert_frame_equal(restored(frame), frame, check_freq=False)
    assert compare(judged(frame), judged(frame), Tolerance(types="exact")) is None


@settings(max_examples=60, deadline=None)
@given(frames(), st.randoms())
def test_any_frame_matches_itself_restored_and_shuffled(frame, random):
    want = judged(frame)
    assert compare(judged(restored(frame)), want, Tolerance(types="exact")) is None
    shuffled = frame.iloc[random.sample(range(len(frame)), len(frame))]
    assert compare(judged(shuffled), want, Tolerance(order="any")) is None


@pytest.mark.parametrize(
    "value",
    [
        AUTUMN[2],
        pd.Timestamp("2024-01-01 00:00:00.000000001"),
        pd.Timedelta("-1 day 2h"),
        pd.Period("2024-03"),
        pd.Period("2024-03-06", "W"),
        pd.Interval(0, 1.5, "left"),
        dt.date(1, 1, 1),
        dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
        dt.timedelta(1, 2, 3),
    ],
    ids=str,
)
def test_a_time_comes_back_as_it_was_and_can_be_a_key(value):
    (back,) = restored({value: 1})
    assert (type(back), str(back)) == (type(value), str(value))
    assert isinstance(value, dt.timedelta) or render(judged(value)) == str(value)


def test_a_zone_from_dateutil_keeps_its_change_of_clocks():
    times = pd.Series(AUTUMN.tz_convert("dateutil/Europe/London"))
    assert list(map(str, restored(times))) == list(map(str, times))


def test_an_index_counts_as_an_array_and_comes_back_as_an_index():
    for index in (pd.Index(["a", "b"], name="k"), pd.Index([2, 1]), EVERY_KIND.index, AUTUMN):
        assert compare(judged(index), judged(list(index)), Tolerance()) is None
        pd.testing.assert_index_equal(restored(index), index, check_freq=False)
    assert judged(pd.Series(["b", "a", "b"]).unique()).tolist() == ["b", "a"]
    days = np.array(["2024-01-01", "NaT"], "M8[D]")
    np.testing.assert_array_equal(restored(days), days, strict=True)


def test_a_tensor_counts_as_an_array_and_comes_back_as_a_tensor():
    torch = pytest.importorskip("torch")
    weights = torch.nn.Parameter(torch.tensor([[1.0, 2.0]]))
    for tensor in (
        weights,
        weights.sum(),
        weights.bfloat16().T,
        weights > 1,
        torch.tensor(3),
        torch.zeros(0, 2),
    ):
        assert compare(judged(tensor), tensor.tolist(), Tolerance()) is None
        torch.testing.assert_close(back := restored(tensor), tensor)
        assert back.requires_grad == tensor.requires_grad
    assert judged(torch.eye(2).to_sparse()).tolist() == [[1, 0], [0, 1]]
    assert judged(torch.tensor([1j]).conj()).tolist() == [-1j]
    assert judged(weights.device) == Opaque("device")
    bits = [
        codec.float_bits(codec.encode(v, ROOM)) for v in (weights.double(), weights.sum(), weights.bfloat16())
    ]
    assert bits == [64, 32, 16]
    with pytest.raises(Unacceptable, match="too large"):
        codec.encode(torch.zeros(1).expand(10**6, 10**6), ROOM)


def test_sparse_matrices_and_sympy_numbers_count_as_what_they_hold():
    import sympy
    from scipy import sparse

    assert (
        judged(sparse.eye_array(2)).tolist()
        == judged(sparse.dok_matrix(np.eye(2))).tolist()
        == [[1, 0], [0, 1]]
    )
    assert type(restored(sparse.csr_matrix(np.eye(2)))) is sparse.csr_matrix
    assert "sparse matrix of over" in judged(sparse.eye_array(10**5)).type_name
    assert judged([sympy.Integer(10) ** 30, sympy.sqrt(2) / 2, sympy.I]) == [
        10**30,
        pytest.approx(0.5**0.5),
        1j,
    ]
    assert judged(sympy.Matrix([[1, sympy.Rational(1, 2)]])).tolist() == [[1, 0.5]]
    assert judged(sympy.Symbol("x") + 1) == Opaque("sympy expression")


def test_a_figure_comes_back_with_its_data_and_texts():
    (axes,) = (back := restored(figure())).axes
    assert (axes.get_title(), axes.get_xlabel(), axes.lines[0].get_label()) == ("Training", "epoch", "loss")
    assert compare(judged(back), judged(figure()), Tolerance()) is None


def test_the_judge_imports_none_of_the_libraries():
    script = (
        "import sys, grader.engine.grading.grade; from grader.engine.model import codec, rendering\n"
        "from grader.engine.comparing.comparison import compare, Tolerance\n"
        "value = codec.decode_untrusted(sys.stdin.buffer.read(), 0); rendering.render(value)\n"
        "assert compare(value, value, Tolerance()) is None\n"
        "assert not {'pandas', 'torch', 'matplotlib', 'scipy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script], input=codec.encode([EVERY_KIND, figure()], ROOM), check=True
    )


NUMBERS = Column("number", "int64", np.arange(2))


@pytest.mark.parametrize(
    "value",
    [
        NUMBERS,
        Table(False, ("a",), (NUMBERS,), (Column("number", "int64", np.arange(3)),), (None,), ()),
        Table(False, (["a"],), (NUMBERS,), (), (), ()),
        Table(False, (), (), (), (), ()),
        Table(True, (0,), (Column("coded", "str", np.array([2]), categories=NUMBERS),), (), (), ()),
        Table(True, (0,), (Column("timestamp", "", np.arange(2), unit="weeks"),), (), (), ()),
        Table(True, (0,), (Column("object", "", np.array([NUMBERS, None], object)),), (), (), ()),
    ],
)
def test_a_table_that_pandas_could_not_have_given_is_malformed(value):
    with pytest.raises(codec.Malformed):
        codec.decode_untrusted(codec.encode(value, ROOM), 0)


def test_a_frame_cannot_hide_a_value_past_the_limits():
    doubled = [0]
    for _ in range(60):
        doubled = [doubled, doubled]
    with pytest.raises(Unacceptable, match="too large"):
        codec.encode(pd.Series([doubled, None]), 2**16)
    with pytest.raises(Unacceptable, match="too large"):
        codec.decode_untrusted(
            codec.encode(pd.DataFrame(np.zeros((1, 5000))), ROOM), 0, allowance_for([judged(EVERY_KIND)])
        )


SOUND = [codec.encode(value, ROOM) for value in (EVERY_KIND, EVERY_KIND["band"], figure(), list(AUTUMN))]
_ARRAYS = [
    np.array([-1, 0, 1, 2**62]),
    np.array([np.inf, np.nan, 0, 1e308]),
    np.ones(4, bool),
    np.zeros((4, 2)),
]
_ARRAYS += [np.array([[1e299, -1e299], [np.nan, 0], [5e-324, np.inf]]), np.full((2, 4), 9e299)]
_FORGERIES = [
    None,
    True,
    -1,
    2**64 - 1,
    0.5,
    "",
    "ns",
    "coded",
    "object",
    "period",
    "timestamp",
    "number",
    "image",
    "bars",
    "log",
    "date",
    "polar",
    "arrows",
    "shape",
    [],
]
_FORGERIES += [
    msgpack.unpackb(codec.encode(value, ROOM))
    for value in (*_ARRAYS, np.ones(4, "i1"), np.ones(4, complex), NUMBERS, ())
]


@st.composite
def forged(draw):
    """A sound value, and the same with a field or two replaced."""
    data = draw(st.sampled_from(SOUND))
    lists = [tree := msgpack.unpackb(data)]
    for each in lists:
        lists += [item for item in each if isinstance(item, list)]
    records = [each for each in lists if each[:1] == [msgpack.ExtType(9, b"")]]
    for _ in range(draw(st.integers(1, 2))):
        record = draw(st.sampled_from(records))
        record[draw(st.integers(2, len(record) - 1))] = draw(st.sampled_from(_FORGERIES))
    return msgpack.packb(tree), codec.decode(data)


@settings(max_examples=400, deadline=None)
@given(forged())
def test_any_forged_record_is_refused_or_can_be_judged_and_shown(pair):
    data, want = pair
    try:
        got = codec.decode_untrusted(data, 0)
    except (codec.Malformed, Unacceptable):
        return
    text = render(got) + with_kind(got)
    for order in ("exact", "any"):
        if difference := compare(got, want, Tolerance(order=order)):
            text += describe(difference, got, want)
            if type(got) is type(want) is Table:
                tables = table_pair(got, want, Tolerance(order=order))
                text += f"{table_grid(tables)} {table_cause(tables, [tables])}"
    if figures := figures_of(got, want):
        assert sketch_charts(figures)
    assert "\0" not in text
    assert len(text) < 10_000
