"""A student's figure beside the expected one, drawn as SVG from the numbers in a report."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import zip_longest

from grader.engine.model.sketches import Figures, Sketch, SketchAxis, SketchLayer
from grader.web.shared.charts import axes
from grader.web.shared.charts.axes import Axis, number

Point = tuple[float | None, float | None]
_COLOURS = 8
_STYLES = {"bars": "bars", "horizontal bars": "bars", "points": "dots", "cells": "dots", "shape": "shape"}
_DARK, _MIDDLE, _LIGHT = (60, 20, 90), (35, 145, 140), (250, 230, 60)
_DATED_DAYS = 500_000


@dataclass(frozen=True)
class Stroke:
    label: str
    style: str
    colour: int
    path: str


@dataclass(frozen=True)
class SketchChart:
    sketch: Sketch
    x: Axis
    y: Axis
    strokes: list[Stroke]
    pixels: list[tuple[str, str]]  # a colour, and the path that it fills
    shades: str  # what the ends of an image's colours stand for


def sketch_charts(figures: Figures) -> list[tuple[SketchChart | None, SketchChart | None]]:
    """Each returned plot with the expected one. They share their axes, so that a difference shows."""
    return [
        (
            _chart(got, [got, want or got]) if got else None,
            _chart(want, [got or want, want]) if want else None,
        )
        for got, want in zip_longest(figures.returned, figures.expected)
    ]


def _chart(sketch: Sketch, both: list[Sketch]) -> SketchChart:
    alike = [each for each in both if (each.x.scale, each.y.scale) == (sketch.x.scale, sketch.y.scale)]
    points = [point for each in alike for layer in each.layers for point in _points(each, layer)]
    x, y = _axis(sketch.x, [x for x, _ in points], True), _axis(sketch.y, [y for _, y in points], False)
    drawn = [layer for layer in sketch.layers if "image" not in layer.kind]
    strokes = [
        Stroke(layer.label, _STYLES.get(layer.kind, "line"), n % _COLOURS, _path(sketch, layer, x, y))
        for n, layer in enumerate(drawn)
    ]
    if not drawn:
        x, y = replace(x, ticks={}), replace(y, ticks={})
    images = [layer for each in both for layer in each.layers if layer.kind == "image"]
    low, high = axes.extent(value for layer in images for row in layer.rows for value in row)
    pixels = [
        pixel for layer in sketch.layers if "image" in layer.kind for pixel in _pixels(layer, low, high)
    ]
    is_shaded = any(layer.kind == "image" for layer in sketch.layers)
    shades = f"Dark is {number(low)}, and light is {number(high)}." if is_shaded else ""
    return SketchChart(sketch, x, y, strokes, pixels, shades)


def _points(sketch: Sketch, layer: SketchLayer) -> Iterator[Point]:
    """On the axes' scales. A coordinate is None where there is no place for it, or any place will do."""
    for x, y in (corner for row in layer.rows for corner in _corners(layer.kind, row)):
        if sketch.x.scale == "polar" and x is not None and y is not None:
            x, y = y * math.cos(x), y * math.sin(x)
        yield _scaled(x, sketch.x), _scaled(y, sketch.y)


def _corners(kind: str, row: list[float | None]) -> list[Point]:
    numbers = [value for value in row if value is not None]
    if "image" in kind:
        return []
    if kind in ("horizontal line", "vertical line"):
        return [(None, row[0]) if kind == "horizontal line" else (row[0], None)]
    if "bars" not in kind and kind != "arrows":
        return [(row[0], row[1])]
    if len(numbers) < len(row):
        return []
    if kind == "arrows":
        x, y, u, v = numbers
        return [(x, y), (x + u, y + v)]
    place, length, base, width = numbers
    corners = [(place - width / 2, base), (place + width / 2, base + length)]
    return [(a, b) if kind == "bars" else (b, a) for a, b in corners]


def _scaled(value: float | None, axis: SketchAxis) -> float | None:
    if value is None or axis.scale != "log":
        return value
    return math.log10(value) if value > 0 else None


def _axis(axis: SketchAxis, values: list[float | None], is_across: bool) -> Axis:
    low, high = axes.extent(values)
    margin = (high - low) * 0.04
    drawn = axes.across(low - margin, high + margin) if is_across else axes.upward(low, high)
    ticks = drawn.ticks
    if axis.categories:
        ticks = {place: name for place, name in axis.categories if drawn.holds(place)}
    elif axis.scale == "log":
        whole = [power for power in ticks if power.is_integer()]
        powers = whole if len(whole) > 1 else list(ticks)[::2]
        ticks = {power: number(10**power, 2) for power in powers if abs(power) < 300}
    elif axis.scale == "date" and max(abs(drawn.start), abs(drawn.end)) < _DATED_DAYS:
        form = "%Y-%m-%d" if high - low >= 2 else "%d %b %H:%M"
        ticks = {day: f"{datetime(1970, 1, 1) + timedelta(day):{form}}" for day in list(ticks)[::2]}
    return replace(drawn, ticks=ticks)


def _path(sketch: Sketch, layer: SketchLayer, x: Axis, y: Axis) -> str:
    places = [
        (None if a is None else round(x.place(a), 2), None if b is None else round(y.place(b), 2))
        for a, b in _points(sketch, layer)
    ]
    if layer.kind == "horizontal line":
        return "".join(f"M0 {b}H100" for _, b in places if b is not None)
    if layer.kind == "vertical line":
        return "".join(f"M{a} 0V100" for a, _ in places if a is not None)
    if "bars" in layer.kind:  # On a log scale, one that starts at 0 rises from the edge.
        edged = [(0 if a is None else a, 100 if b is None else b) for a, b in places]
        return "".join(
            f"M{a} {b}H{c}V{d}H{a}z" for (a, b), (c, d) in zip(edged[::2], edged[1::2], strict=True)
        )
    steps, is_drawing = [], False
    for index, (a, b) in enumerate(places):
        if a is not None and b is not None:
            steps.append(f"L{a} {b}" if is_drawing else f"M{a} {b}h0")
        is_joined = layer.kind in ("line", "shape") or (layer.kind == "arrows" and index % 2 == 0)
        is_drawing = is_joined and a is not None and b is not None
    return "".join(steps)


def _pixels(layer: SketchLayer, low: float, high: float) -> list[tuple[str, str]]:
    height, width = 100 / len(layer.rows), 100 / len(layer.rows[0])
    paths: dict[str, str] = {}
    for row, values in enumerate(layer.rows):
        for column, value in enumerate(values):
            if value is not None:
                share = (value - low) / (high - low or 1)
                colour = _shade(share) if layer.kind == "image" else f"#{int(value):06x}"
                # A little too large, so that no seam shows.
                left = f"{column * width:.2f}"
                box = f"M{left} {row * height:.2f}h{width + 0.05:.2f}v{height + 0.05:.2f}H{left}z"
                paths[colour] = paths.get(colour, "") + box
    return list(paths.items())


def _shade(share: float) -> str:
    half, along = divmod(min(round(share * 64), 63.99) / 32, 1)
    ends = zip(*((_MIDDLE, _LIGHT) if half else (_DARK, _MIDDLE)), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * along):02x}" for a, b in ends)
