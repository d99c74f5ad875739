"""Thins figures out for a report."""

import math
from itertools import islice
from typing import Any

import numpy as np

from grader.engine.comparing.comparison import Difference, compare
from grader.engine.model.exercise import Tolerance
from grader.engine.model.plots import Layer, Panel, Plot, PlotAxis
from grader.engine.model.rendering import shorten
from grader.engine.model.sketches import Figures, Sketch, SketchAxis, SketchLayer

_PLOTS, _LAYERS, _CATEGORIES = 4, 40, 12
_ROWS = 1200  # in all the layers of a plot
_PIXELS = 32  # along each side
_TEXT = 60
_NOTHING, _USUAL = Plot("", ()), Tolerance()


def figures_of(
    got: object, want: object = None, found: Difference | None = None, tolerance: Tolerance = _USUAL
) -> Figures | None:
    """None unless one of the values is a figure or holds one, as `(figure, axes)` does."""
    if found and Plot in (type(found.got), type(found.want)):
        got, want = found.got, found.want
    returned, expected = _figure_in(got), _figure_in(want)
    if not returned.panels and not expected.panels:
        return None
    pairs = enumerate(zip(returned.panels, expected.panels, strict=False))
    wrong = next((n for n, (g, w) in pairs if compare(Plot("", (g,)), Plot("", (w,)), tolerance)), 0)
    first = wrong - wrong % _PLOTS
    return Figures(returned=_sketches(returned, first), expected=_sketches(expected, first))


def _figure_in(value: Any) -> Plot:
    members = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
    return next((member for member in islice(members, 8) if type(member) is Plot), _NOTHING)


def _sketches(plot: Plot, first: int) -> list[Sketch]:
    return [_sketch(n, panel) for n, panel in enumerate(plot.panels[first : first + _PLOTS], first + 1)]


def _sketch(number: int, panel: Panel) -> Sketch:
    # Of several images, only the last is on view.
    images = [layer for layer in panel.layers if layer.kind == "image"][-1:]
    others = [layer for layer in panel.layers if layer.kind != "image"][:_LAYERS]
    layers = [*map(_image, images), *(_thinned(layer, _ROWS // len(others)) for layer in others)]
    title = shorten(panel.title, _TEXT)
    return Sketch(number=number, title=title, x=_axis(panel.x), y=_axis(panel.y), layers=layers)


def _axis(axis: PlotAxis) -> SketchAxis:
    named = list(zip(axis.places, axis.names, strict=True))[:: _step(len(axis.names), _CATEGORIES)]
    categories = [(place, shorten(name, 14)) for place, name in named if abs(place) < 1e300]
    return SketchAxis(label=shorten(axis.label, _TEXT), scale=shorten(axis.scale, 20), categories=categories)


def _step(length: int, most: int) -> int:
    return math.ceil(length / most) or 1


def _thinned(layer: Layer, most: int) -> SketchLayer:
    data, step = layer.data, _step(len(layer.data), most)
    kept = np.arange(0, len(data), step)
    if step > 1 and layer.kind == "line":  # Each stretch keeps its lowest and highest point, so spikes show.
        stretches = np.pad(data[:, 1], (0, -len(data) % (2 * step)), "edge").reshape(-1, 2 * step)
        starts = np.arange(0, len(data), 2 * step)
        kept = np.unique([0, *starts + stretches.argmin(1), *starts + stretches.argmax(1), len(data) - 1])
    elif layer.kind == "shape":
        kept = np.union1d(kept, np.flatnonzero(np.isnan(data[:, 0]))[:most])
    return SketchLayer(kind=layer.kind, label=shorten(layer.label, _TEXT), rows=_rounded(data[kept]))


def _image(layer: Layer) -> SketchLayer:
    data = layer.data[::-1] if layer.rises else layer.data
    pixels = data[:: _step(data.shape[0], _PIXELS), :: _step(data.shape[1], _PIXELS)]
    if pixels.ndim == 2:
        return SketchLayer(kind="image", label="", rows=_rounded(pixels))
    colours = np.round(np.nan_to_num(pixels).clip(0, 1) * 255) @ [2**16, 2**8, 1]
    return SketchLayer(kind="colour image", label="", rows=colours.tolist())


def _rounded(rows: Any) -> list[list[float | None]]:
    return [[float(f"{n:.8g}") if abs(n) < 1e300 else None for n in row] for row in rows.tolist()]
