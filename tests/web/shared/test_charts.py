"""Charts, the matrix and the lab's values, as the server makes them."""

import math
import re

import pytest
from bs4 import BeautifulSoup
from flask import Flask, get_template_attribute
from hypothesis import example, given
from hypothesis import strategies as st

from grader.engine.building.figures import read_figure
from grader.engine.model.lesson import Curve, Figure, Lab, Slider
from grader.engine.model.report import Cell, Drawing, Grid
from grader.engine.model.sketches import Figures, Sketch, SketchAxis, SketchLayer
from grader.services.core.errors import Invalid
from grader.web.shared.charts import axes, charts
from grader.web.shared.charts.lab import values_from_form, values_from_source

HTML = "'\"></text></svg><img id=planted>"
LAB = Lab(
    figure=Figure(
        title="Fit",
        x=(0, 1),
        y=None,
        curves=[Curve(name=None, label="Yours", formula=["*", "w", "x"], style="line")],
    ),
    sliders=[Slider(name="w", label="Weight", min=-10, max=10, step=0.1, start=2)],
    returns="w",
)
floats = st.floats(allow_nan=False, allow_infinity=False)


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def plain(text):
    return " ".join(text.replace("\N{MINUS SIGN}", "-").split())


def macro(template, name, *arguments):
    app = Flask("grader.web", template_folder=".")
    charts.install(app)
    with app.app_context():
        return parsed(get_template_attribute(template, name)(*arguments))


def drawn(expected, returned):
    xs = range(len(expected))
    return parsed(charts.drawing_svg(Drawing(xs=xs, labels=["f"], expected=[expected], returned=[returned])))


def figure(*formulas, x="[-2, 2]"):
    curves = ", ".join(f'{{ label = "c{n}", name = "c{n}", y = "{y}" }}' for n, y in enumerate(formulas))
    return parsed(charts.figure_svg(read_figure(f'title = "T"\nx = {x}\ncurves = [{curves}]', "page")))


def strokes(chart, line):
    """The points of each unbroken part of a line."""
    parts = chart.select_one(f'path[data-line="{line}"]')["d"].replace("h0", "").split("M")[1:]
    return [[tuple(map(float, point.split())) for point in part.split("L")] for part in parts]


def table(chart):
    return [[plain(cell.text) for cell in row.select("th, td")] for row in chart.select("tr")]


def notes(chart):
    return [plain(note.text) for note in chart.select(".chart-notes p")]


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (-6, 6, "-6 -4 -2 0 2 4 6"),
        (0, 3, "0 0.5 1 1.5 2 2.5 3"),
        (0.1, 0.7, "0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        (-1000, 1000, "-1000 -500 0 500 1000"),
        (1000, 1000.004, "1000 1000.002 1000.004"),
        (0, 3e-7, "0 1e-7 2e-7 3e-7"),
        (0, 2e20, "0 5e19 1e20 1.5e20 2e20"),
    ],
)
def test_ticks_are_round_and_few_enough_for_a_phone(low, high, ticks):
    assert plain(" ".join(axes.across(low, high).ticks.values())) == ticks


@given(floats, floats)
@example(5, 5)
@example(0, 5e-324)
@example(1, 1 + 1e-15)
@example(1e6, 1e6 + 0.01)
@example(-1.7e308, 1.7e308)
def test_any_span_gets_ticks_that_say_their_values(first, second):
    axis = axes.upward(*sorted([first, second]))
    assert 2 <= len(axis.ticks) <= 9
    for value, label in axis.ticks.items():
        assert float(plain(label)) == value
        assert -0.01 <= axis.place(value) <= 100.01


def test_a_curve_passes_through_the_ticks_that_it_should():
    chart = figure("x", "2 * c0")
    heights = {plain(text.text): float(text["y"][:-1]) for text in chart.select("text[dx]")}
    (line,) = strokes(chart, 1)
    assert [line[0], line[120], line[-1]] == [(0, heights["-4"]), (50, heights["0"]), (100, heights["4"])]
    assert heights["4"] < heights["-4"]


def test_the_table_gives_the_values_without_float_noise():
    assert table(figure("sin(pi * x)", "1 / x", "7", x="[0, 0.4]"))[:2] == [
        ["x", "c0", "c1", "c2"],
        ["0", "0", "not finite", "7"],
    ]
    assert table(figure("sin(pi * x)"))[-1] == ["2", "0"]


def test_lines_of_one_style_have_different_shapes():
    chart = figure(*["x"] * 8)
    assert len({marker["d"] for marker in chart.select(".chart-legend .marker")}) == 8
    assert len({marker["x"] for marker in chart.select(".chart-area .marker")}) == 8 * 3
    assert not figure("x").select(".marker")


def test_a_right_curve_is_drawn_over_the_expected_one():
    chart = drawn([0, 1, 4], [0, 1, 4])
    assert [path["class"][1] for path in chart.select("path[data-line]")] == ["stroke-band", "stroke-line"]
    assert strokes(chart, 0) == strokes(chart, 1)
    assert notes(chart) == ["At this scale, your f lies on the expected curve."]


def test_values_that_are_not_finite_leave_gaps():
    chart = drawn([0, 1, 2, 3, 4, None], [0, 1, None, 3, math.inf, 5])
    assert [[x for x, _ in part] for part in strokes(chart, 1)] == [[0, 20], [60], [100]]
    assert notes(chart) == [
        "Your f is NaN or infinite at 2 of 6 points, first at x = 2.",
        "Your f is finite where it should not be, at x = 5.",
    ]


def test_a_wild_value_does_not_flatten_the_expected_curve():
    chart = drawn([0, 1, 2], [0, 1e308, 2])
    assert strokes(chart, 0) == strokes(drawn([0, 1, 2], [0, 1, 2]), 0)
    assert strokes(chart, 1)[0][1][1] < 0
    assert notes(chart) == [
        "Your f is furthest off at x = 1, where it is 1e308 (off the chart) and should be 1."
    ]


def test_the_chart_grows_to_show_a_near_miss():
    chart = drawn([0, 1, 2], [-1, -0.00001, 1])
    assert all(0 < y < 100 for _, y in strokes(chart, 1)[0])
    assert notes(chart) == ["Your f is furthest off at x = 0, where it is -1 and should be 0."]


@given(st.lists(st.tuples(st.none() | st.floats(), st.none() | st.floats()), min_size=2, max_size=6))
def test_any_values_give_a_drawable_chart(pairs):
    chart = drawn(*zip(*pairs, strict=True))
    places = [y for line in (0, 1) for part in strokes(chart, line) for _, y in part]
    assert len(places) == sum(y is not None and math.isfinite(y) for pair in pairs for y in pair)
    assert all(abs(y) <= axes.OVERSHOOT for y in places)
    assert not re.search(r"\b(nan|inf)\b", str(chart))


def test_labels_stay_text_and_nothing_has_an_inline_style():
    curve = Curve(name=None, label=HTML, formula="x", style="line")
    lab = LAB.model_copy(
        update={
            "figure": Figure(title=HTML, x=(0, 1), y=None, curves=[curve]),
            "sliders": [LAB.sliders[0].model_copy(update={"label": HTML})],
        }
    )
    drawing = Drawing(xs=[0, 1], labels=[HTML], expected=[[0, 1]], returned=[[0, 2]])
    grid = Grid(
        rows=1,
        columns=1,
        first_row=0,
        first_column=0,
        cells=[[Cell(returned=HTML, expected=HTML, wrong=True)]],
    )
    labelled = grid.model_copy(update={"row_labels": [HTML], "column_labels": [HTML]})
    axis = SketchAxis(label=HTML, scale=HTML, categories=[(0, HTML)])
    sketch = Sketch(
        number=1, title=HTML, x=axis, y=axis, layers=[SketchLayer(kind="line", label=HTML, rows=[[0, 0]])]
    )
    for picture in (
        macro("shared/charts/_lab.html", "lab_fields", lab, {"w": 0}),
        macro("shared/charts/_pictures.html", "plot", drawing),
        macro("shared/charts/_pictures.html", "grid", grid),
        macro("shared/charts/_pictures.html", "grid", labelled),
        macro("shared/charts/_pictures.html", "figures", Figures(returned=[], expected=[sketch])),
    ):
        assert HTML in picture.text
        assert not picture.select("#planted, [style], style, script")


@pytest.mark.parametrize(
    ("size", "row", "column", "cut"),
    [
        ((2, 2), 0, 0, ""),
        ((2, 50), 0, 30, "every row and columns 30 to 31."),
        ((40, 2), 20, 0, "rows 20 to 21 and every column."),
    ],
)
def test_a_matrix_marks_wrong_cells_at_their_real_indexes(size, row, column, cut):
    right, wrong = Cell(returned="1", expected="1", wrong=False), Cell(returned="2", expected="3", wrong=True)
    cells = [[right, right], [right, wrong]]
    grid = Grid(rows=size[0], columns=size[1], first_row=row, first_column=column, cells=cells)
    matrix = macro("shared/charts/_pictures.html", "grid", grid)
    assert table(matrix) == [
        ["", f"Column {column}", f"Column {column + 1}"],
        [f"Row {row}", "1", "1"],
        [f"Row {row + 1}", "1", "✗Wrong: 2, expected 3"],
    ]
    assert plain(matrix.figcaption.text).partition("Cut to size: this shows ")[2] == cut


def test_a_figure_and_the_expected_one_share_their_axes():
    def bars(height):
        x, y = (SketchAxis(label="", scale=scale, categories=[]) for scale in ("linear", "log"))
        layer = SketchLayer(kind="bars", label="", rows=[[0, 1, 0, 1], [1, height, 0, 1]])
        return [Sketch(number=1, title="", x=x, y=y, layers=[layer])]

    both = macro("shared/charts/_pictures.html", "figures", Figures(returned=bars(10), expected=bars(1000)))
    yours, expected = both.select("figure")
    assert yours.select("text") == expected.select("text")
    assert [text.text for text in yours.select("text")[:4]] == ["1", "10", "100", "1000"]
    assert yours.select_one(".stroke-bars")["d"] != expected.select_one(".stroke-bars")["d"]


def test_the_lab_shows_the_given_values_on_axes_that_stay_put():
    start, moved = (macro("shared/charts/_lab.html", "lab_fields", LAB, {"w": w}) for w in (2, -7.5))
    assert moved.input["value"] == plain(moved.select_one(".slider-value").text) == "-7.5"
    assert table(moved)[-1] == ["1", "-7.5"]
    assert moved.select("text") == start.select("text")


@pytest.mark.parametrize(
    ("sent", "value"),
    [("0.30000000000000004", "0.3"), ("0.25", "0.3"), ("-0.04", "0.0"), ("-0", "0.0"), (" 1e1 ", "10.0")],
)
def test_a_slider_is_snapped_to_its_step(sent, value):
    assert repr(values_from_form(LAB, {"slider-w": sent})["w"]) == value


def test_steps_count_from_the_minimum_and_stop_short_of_the_maximum():
    lab = LAB.model_copy(
        update={"sliders": [Slider(name="w", label="W", min=1, max=2.1, step=0.3, start=1.4)]}
    )
    assert values_from_form(lab, {"slider-w": "2.1"}) == {"w": 1.9}
    assert values_from_source(lab, "") == {"w": 1.3}


@pytest.mark.parametrize("sent", [None, "", "one", "nan", "inf", "10.1", "-11", "1\0", "9" * 5000, "1; x"])
def test_a_bad_slider_value_is_refused_by_name(sent):
    with pytest.raises(Invalid, match=r"^Weight must be a number from -10 to 10\.$"):
        values_from_form(LAB, {} if sent is None else {"slider-w": sent})


def test_every_step_survives_being_submitted():
    for tenths in range(-100, 101):
        values = values_from_form(LAB, {"slider-w": str(tenths * 0.1)})
        assert values == values_from_source(LAB, LAB.source(values)) == {"w": tenths / 10}


@pytest.mark.parametrize("source", ["", "def solve():\n    return 1\n", "    w = 99\n", "    w = f()\n"])
def test_other_code_leaves_the_sliders_at_their_starts(source):
    assert values_from_source(LAB, source) == {"w": 2}
