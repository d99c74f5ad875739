"""An author's figure, and a student's curves over the expected ones, as charts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from flask import Flask
from markupsafe import Markup

from grader.engine.comparing.plotting import Series
from grader.engine.model.formula import evaluate
from grader.engine.model.lesson import Figure, Lab
from grader.engine.model.report import Drawing
from grader.web.shared.charts import axes
from grader.web.shared.charts.axes import Axis, number
from grader.web.shared.charts.lab import starts
from grader.web.shared.charts.line_chart import Line, LineChart
from grader.web.shared.charts.sketch_chart import sketch_charts

# 240 steps divide evenly in many ways, so the corners of most curves fall on a point.
FIGURE_POINTS = 241
# A gap of less than this share of the chart's height is under a pixel.
_VISIBLE_GAP = 0.003


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        drawing_svg=drawing_svg, lab_svg=lab_svg, sketch_charts=sketch_charts, FIGURE_POINTS=FIGURE_POINTS
    )


def figure_svg(figure: Figure) -> Markup:
    xs, lines = _sample(figure, {})
    y = axes.upward(*(figure.y or _extent(lines)))
    return LineChart(figure.title, xs, axes.across(*figure.x), y, lines).svg()


def lab_svg(lab: Lab, values: Mapping[str, float]) -> Markup:
    """The axes stay put while the sliders move. A dashed curve is one to hit, so it is drawn as a band."""
    y = lab.figure.y or _extent(_sample(lab.figure, starts(lab))[1])
    xs, lines = _sample(lab.figure, values)
    lines = [replace(line, style="band") if line.style == "dashed" else line for line in lines]
    return LineChart(lab.figure.title, xs, axes.across(*lab.figure.x), axes.upward(*y), lines).svg()


def _sample(figure: Figure, values: Mapping[str, float]) -> tuple[list[float], list[Line]]:
    low, high = figure.x
    xs = low + (high - low) * np.arange(FIGURE_POINTS) / (FIGURE_POINTS - 1)
    known: dict[str, Any] = {**values, "x": xs}
    lines = []
    for colour, curve in enumerate(figure.curves):
        ys = np.broadcast_to(evaluate(curve.formula, known), xs.shape)
        lines.append(Line(curve.label, ys.tolist(), curve.style, colour))
        if curve.name:
            known[curve.name] = ys
    return xs.tolist(), lines


def _extent(lines: Sequence[Line]) -> tuple[float, float]:
    return axes.extent(chain.from_iterable(line.ys for line in lines))


def drawing_svg(drawing: Drawing) -> Markup:
    """Each expected curve is a broad band, so that a right answer is seen running inside it."""
    y = _axis_around_expected(drawing)
    lines, notes = [], list[str]()
    for colour, (label, expected, returned) in enumerate(
        zip(drawing.labels, drawing.expected, drawing.returned, strict=True)
    ):
        lines += [
            Line(f"Expected {label}", expected, "band", colour),
            Line(f"Your {label}", returned, "line", colour),
        ]
        notes += list(_differences(label, drawing.xs, expected, returned, y)) or [
            f"At this scale, your {label} lies on the expected curve."
        ]
    x = axes.across(drawing.xs[0], drawing.xs[-1])
    return LineChart("Your result over the expected one", drawing.xs, x, y, lines, notes).svg()


def _axis_around_expected(drawing: Drawing) -> Axis:
    """It grows for the student's values, but never so far that the expected curves go flat."""
    expected = list(chain.from_iterable(drawing.expected))
    own = axes.upward(*axes.extent(expected))
    near = [y for y in chain.from_iterable(drawing.returned) if y is not None and -100 <= own.place(y) <= 200]
    return axes.upward(*axes.extent(expected + near))


def _differences(
    label: str, xs: Sequence[float], expected: Series, returned: Series, y: Axis
) -> Iterator[str]:
    """What the picture shows, in words."""
    pairs, missing, extra = [], [], []
    for x, want, got in zip(xs, map(_finite, expected), map(_finite, returned), strict=True):
        if want is not None and got is not None:
            pairs.append((x, want, got))
        elif want is not None:
            missing.append(x)
        elif got is not None:
            extra.append(x)
    if missing:
        yield f"Your {label} is NaN or infinite {_where(missing, len(xs))}."
    if extra:
        yield f"Your {label} is finite where it should not be, {_where(extra, len(xs))}."
    if not pairs:
        return
    widest = max(abs(want - got) for _, want, got in pairs)
    if widest > y.length * _VISIBLE_GAP:
        # Along a constant offset, name the first point, and not the one that rounding favours.
        x, want, got = next(pair for pair in pairs if abs(pair[1] - pair[2]) >= widest * 0.999)
        outside = "" if y.holds(got) else " (off the chart)"
        yield (
            f"Your {label} is furthest off {_at(x)}, "
            f"where it is {number(got, 5)}{outside} and should be {number(want, 5)}."
        )


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _where(xs: Sequence[float], points: int) -> str:
    return _at(xs[0]) if len(xs) == 1 else f"at {len(xs)} of {points} points, first {_at(xs[0])}"


def _at(x: float) -> str:
    return f"at x\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{number(x)}"
