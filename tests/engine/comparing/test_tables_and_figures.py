"""Which frames and figures match, and what is said of those that do not."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from grader.engine.comparing.comparison import compare
from grader.engine.comparing.wording import describe
from grader.engine.model import codec
from grader.engine.model.exercise import Tolerance

SALES = pd.DataFrame({"kind": ["b", "a", "b"], "total": [1.0, 2.0, None], "n": [3, 4, 5]}, index=list("xyz"))
NOON = pd.Series(pd.to_datetime(["2024-06-01 12:00", None]))


def said(got, want, **tolerance):
    got, want = (codec.decode_untrusted(codec.encode(value, 2**26), 2**24) for value in (got, want))
    difference = compare(got, want, Tolerance(**tolerance))
    return difference and describe(difference, got, want)


# What was returned, what is expected, the settings, and the words of the feedback (None: they match).
TABLES = [
    ("SALES[['n', 'total', 'kind']]", "SALES", {}, None),
    ("SALES.convert_dtypes()", "SALES", {}, None),
    ("SALES.astype(object)", "SALES", {}, None),
    ("SALES.astype('category')", "SALES", {}, None),
    ("SALES.astype({'kind': 'category'})", "SALES", {"types": "exact"}, "dtype of column `kind` is category"),
    ("SALES.assign(total=SALES.total + 1e-9).rename_axis('row')", "SALES", {}, None),
    ("SALES.n.rename('other')", "SALES.n", {}, None),
    ("SALES.rename(columns={'total': 'sum'})", "SALES", {}, "`total` is missing, and column `sum` is not"),
    ("SALES[['n', 'n']]", "SALES[['n']]", {}, "column `n` is not expected"),
    ("pd.DataFrame({'1': [0]})", "pd.DataFrame({1: [0]})", {}, "`1` is missing, and column `'1'`"),
    ("SALES.fillna(0)", "SALES", {}, "`total` has 0.0 in row `z`, but should have a missing value"),
    ("SALES.astype({'n': str})", "SALES", {}, "a string ('3') in row `x`, but should have a number (3)"),
    ("SALES.n > 0", "SALES.n * 0 + 1", {}, "row `x` has True, but should have 1"),
    ("SALES.dropna()", "SALES", {}, "there are 2 rows, but should be 3"),
    ("SALES.reset_index(drop=True)", "SALES", {}, "the index has 0 at position 0, but should have 'x'"),
    ("SALES.reset_index(drop=True)", "SALES", {"index": "ignore"}, None),
    ("SALES[::-1]", "SALES", {}, "the index has 'z'"),
    ("SALES[::-1]", "SALES", {"index": "ignore"}, "has a missing value in row `z`"),
    ("SALES[::-1]", "SALES", {"order": "any"}, None),
    ("SALES[::-1].astype(object)", "SALES", {"order": "any"}, None),
    ("SALES.set_axis(list('zyw'))", "SALES", {"order": "any"}, "the row with index `x` and kind='b'"),
    ("SALES[::-1].replace(3, 7)", "SALES", {"order": "any"}, "`n` has 7 in row `x`, but should have 3"),
    ("SALES[::-1].reset_index(drop=True)", "SALES.reset_index(drop=True)", {"order": "any"}, None),
    ("pd.Series([1, 1, 2])", "pd.Series([1, 2, 2])", {"order": "any"}, "the row with 2 is missing"),
    ("SALES.set_index('kind', append=True).n", "SALES.n", {}, "the index has 2 levels, but should have 1"),
    ("SALES[['n']]", "SALES.n", {}, "a DataFrame of 3 rows and 1 column, but should return a Series"),
    ("SALES.n.to_numpy()", "SALES.n", {}, "but should return a Series of 3 rows"),
    ("(1, {'k': SALES.n + 1})", "(1, {'k': SALES.n})", {}, "a Series at [1]['k'] in which row `x` has 4"),
    ("[SALES.n, SALES]", "[SALES, SALES.n]", {"order": "any"}, None),
    ("NOON.dt.as_unit('s')", "NOON.dt.as_unit('ns')", {}, None),
    ("NOON.astype(object)", "NOON", {}, None),
    ("NOON.dt.date", "NOON.dt.normalize()", {}, None),
    ("NOON + pd.Timedelta(1)", "NOON", {}, "12:00:00.000000001"),
    ("NOON.dt.tz_localize('UTC')", "NOON", {}, "has 2024-06-01 12:00:00+00:00, but"),
    ("NOON.dt.tz_localize('UTC')", "NOON.dt.tz_localize('UTC').dt.tz_convert('Asia/Tokyo')", {}, "+09:00"),
    ("NOON.dt.to_period('D')", "NOON.dt.to_period('M')", {}, "has 2024-06-01, but should have 2024-06"),
    (
        "pd.cut(SALES.n, [0, 4, 9], right=False)",
        "pd.cut(SALES.n, [0, 4, 9])",
        {},
        "[0, 4), but should have (0, 4]",
    ),
    ("pd.cut(SALES.n, [0, 4.5 + 1e-9, 9], precision=12)", "pd.cut(SALES.n, [0, 4.5, 9])", {}, None),
    ("pd.Series([2.0**60])", "pd.Series([2**60])", {}, None),
    ("pd.Series([2.0**60])", "pd.Series([2**60 + 1])", {}, "should have 1152921504606846977"),
]


@pytest.mark.parametrize(("got", "want", "tolerance", "words"), TABLES, ids=[row[0] for row in TABLES])
def test_tables_match_by_labels_and_values(got, want, tolerance, words):
    message = said(eval(got), eval(want), **tolerance)
    assert words in message if words else message is None


@settings(max_examples=150, deadline=None)
@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.sampled_from([0, 0.75, 1.5, 2.25, 9]), min_size=4 * n, max_size=4 * n)
    )
)
def test_free_rows_match_just_where_some_order_of_them_does(numbers):
    got, want = np.reshape(numbers, (2, -1, 2)).astype(float)
    fits = any(np.all(np.abs(np.array(rows) - want) <= 1) for rows in itertools.permutations(got))
    assert (said(pd.DataFrame(got), pd.DataFrame(want), order="any", abs=1, rel=0) is None) == fits


def test_a_million_rows_are_compared_without_looking_at_each(monkeypatch):
    from grader.engine.model.tables import Column

    rng, height = np.random.default_rng(0), 10**6
    names = np.array(["a", "b", "c"], object)[rng.integers(3, size=height)]
    want = pd.DataFrame(
        {"name": names, "x": rng.normal(size=height), "at": pd.date_range("2020", periods=height, freq="s")}
    )
    got = want.assign(x=want.x + 1e-9)
    cells = Column.cells
    monkeypatch.setattr(
        Column, "cells", lambda *a: found if len(found := cells(*a)) < 100 else pytest.fail("slow")
    )
    assert said(got[::-1], want, order="any") is None
    got.loc[999_999, "name"] = "d"
    assert "column `name` has 'd' in row `999999`" in said(got, want)


def drawn(code):
    figure = Figure()
    exec(
        code,
        {
            "ax": figure.subplots(),
            "fig": figure,
            "np": np,
            "pd": pd,
            "x": np.array([1.0, 2, 3]),
            "days": pd.date_range("2024", periods=3),
        },
    )
    return figure


FIGURES = [
    ("ax.plot(x, x**2, 'r--o'); ax.set_title('Mine'); ax.grid()", "ax.plot(x, x**2)", None),
    ("ax.plot(x, -x); ax.plot(x[::-1], x[::-1])", "ax.plot(x, x); ax.plot(x, -x)", None),
    (
        "ax.plot(x, x, label='loss')",
        "ax.plot(x, x**2)",
        "`loss` goes through (3, 3), but should go through (3, 9)",
    ),
    ("ax.plot(x, x); ax.plot(x, x)", "ax.plot(x, x); ax.plot(x, -x)", "line 2 goes through"),
    ("ax.plot(x[:2], x[:2])", "ax.plot(x, x)", "has 2 points, but should have 3"),
    ("ax.plot(x, x)", "ax.semilogy(x, x)", "the y axis has a linear scale, but should have a log scale"),
    ("", "ax.plot(x, x)", "nothing is drawn"),
    ("ax.plot(x, x)", "ax.scatter(x, x)", "you drew a line through 3 points, but should draw 3 points"),
    ("ax.plot(x[1:], x[1:], 'o'); ax.scatter(1, 1)", "ax.scatter(x, x, c=x)", None),
    ("ax.scatter(x, x[::-1])", "ax.scatter(x, x)", "the point with x = 1, y = 1 is missing"),
    ("pd.Series(x, list('abc')).plot.bar(ax=ax)", "ax.bar(list('abc'), x)", None),
    (
        "ax.bar(list('acb'), x)",
        "ax.bar(list('abc'), x)",
        "category 2 on the x axis is `c`, but should be `b`",
    ),
    ("ax.bar(list('abc'), x**2)", "ax.bar(list('abc'), x)", "the bar with x = `b`, height = 2 is missing"),
    ("ax.plot(days, -x)", "ax.plot(days, x)", "should go through (2024-01-03, 3)"),
    ("ax.barh(x, x)", "ax.bar(x, x)", "you drew 3 horizontal bars"),
    ("pd.Series(x).plot.hist(bins=2, ax=ax)", "ax.hist(x, 2)", None),
    ("ax.hist(x)", "ax.hist(x, 2)", "there are 10 bars, but should be 2"),
    ("ax.hist(x, 2, density=True)", "ax.hist(x, 2)", "the bar with x = 1.5, height = 1 is missing"),
    ("ax.hist(x, 2, histtype='step')", "ax.hist(-x, 2, histtype='step')", "the shape goes through"),
    ("fig.colorbar(ax.imshow(np.eye(2), cmap='gray'))", "ax.imshow(np.eye(2))", None),
    ("ax.imshow(1 - np.eye(2))", "ax.imshow(np.eye(2))", "the image has 0 at [0, 0], but should have 1"),
    ("ax.imshow(np.full((2, 2, 3), 255))", "ax.imshow(np.ones((2, 2, 4)))", None),
    ("pd.Series(x, days).plot(ax=ax)", "ax.plot(days, x)", None),
    ("ax.axhline(2)", "ax.axhline(1)", "the horizontal line with y = 1 is missing"),
    ("ax.pie(x)", "ax.pie(x**2)", "shape"),
    ("ax.contour(np.outer(x, x))", "ax.contour(np.outer(x, -x))", "shape"),
    ("ax.errorbar(x, x, 1)", "ax.errorbar(x, x, 2)", "shape"),
    ("ax.boxplot(x)", "ax.boxplot(2 * x)", "line"),
    ("ax.quiver(x, x, x, x)", "ax.quiver(x, x, x, -x)", "the arrow with"),
    ("ax.hexbin([1, 2, 2], x, gridsize=2)", "ax.hexbin([1, 1, 2], x, gridsize=2)", "the cell with"),
    ("ax.plot(x); ax.twinx().plot(x)", "ax.plot(x); ax.twinx().plot(-x)", "plot 2 differs"),
    ("fig.add_subplot(projection='3d')", "ax.plot(x)", "3D figure"),
]


@pytest.mark.parametrize(("got", "want", "words"), FIGURES, ids=[row[0] for row in FIGURES])
def test_figures_match_by_their_data_and_scales(got, want, words):
    message = said(drawn(got), drawn(want))
    assert words in message if words else message is None


def test_an_axes_matches_the_figure_that_holds_only_it():
    assert said(drawn("ax.plot(x)").axes[0], drawn("ax.plot(x)")) is None
