"""matplotlib's figures."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np

from grader.engine.model.plots import Layer, Panel, Plot, PlotAxis
from grader.engine.model.values import Opaque

_GAP = np.full((1, 2), math.nan)


def to_plain(value: Any) -> Any:
    if _is(value, "FigureBase"):
        title, all_axes = value.get_suptitle(), value.axes
    elif _is(value, "Axes"):
        title, all_axes = "", [value]
    else:
        return None
    if any(axes.name == "3d" for axes in all_axes):
        return Opaque("3D figure")
    # A colour bar only repeats its image, and a spare cell of a grid shows nothing.
    panels = [_panel(axes) for axes in all_axes if axes.get_visible() and not hasattr(axes, "_colorbar")]
    return Plot(title[:200], tuple(panel for panel in panels if panel.layers))


def _is(value: object, class_name: str) -> bool:
    """By name, which spares importing each class's module."""
    return any(kind.__name__ == class_name for kind in type(value).__mro__)


def _panel(axes: Any) -> Panel:
    layers, names = [], _names_in_legends(axes)
    for artist in (*axes.images, *axes.patches, *axes.collections, *axes.lines):
        kind, data = _drawn(axes, artist)
        data = np.ma.asarray(data)
        data = np.ma.filled(data.astype(data.dtype if data.dtype == np.float32 else float), math.nan)
        if kind == "points":
            data = data[np.isfinite(data).all(axis=1)]
        if data.size and artist.get_visible():
            label = names.get(artist) or str(artist.get_label() or "")
            rises = kind == "image" and getattr(artist, "origin", "lower") == "lower"
            layers.append(Layer(kind, "" if label.startswith("_") else label[:200], data, rises))
    layers += _bars(axes)
    kinds = {layer.kind for layer in layers}
    x, y = _axis(axes.xaxis, "bars" in kinds), _axis(axes.yaxis, "horizontal bars" in kinds)
    return Panel(axes.get_title()[:200], x, y, tuple(layers), bool(_legends(axes)))


def _legends(axes: Any) -> list[Any]:
    return [legend for legend in (axes.get_legend(), *axes.figure.legends) if legend]


def _names_in_legends(axes: Any) -> dict[Any, str]:
    """Each line's name as a reader finds it, by its look. `legend(["a", "b"])` sets no label on the lines."""
    names, lines = defaultdict(list), defaultdict(list)
    for legend in _legends(axes):
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
            if _is(handle, "Line2D"):
                names[_look(handle)].append(text.get_text())
    for line in axes.lines if names else ():
        if len(line.get_xydata()):
            lines[_look(line)].append(line)
    return {alike[0]: names[look][0] for look, alike in lines.items() if len(alike) == len(names[look]) == 1}


def _look(line: Any) -> tuple[object, ...]:
    colour = import_module("matplotlib.colors").to_rgba(line.get_color())
    return colour, line.get_linestyle(), str(line.get_marker())


def _bars(axes: Any) -> Iterator[Layer]:
    for group in axes.containers:
        if not _is(group, "BarContainer"):
            continue
        boxes = [(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in group if bar.axes]
        x, y, width, height = np.array(boxes, float).reshape(-1, 4).T
        label = str(group.get_label() or "")
        if label.startswith("_") and boxes:  # A histogram labels its first bar instead.
            label = str(group[0].get_label())
        label = "" if label.startswith("_") else label[:200]
        if boxes and group.orientation == "horizontal":
            yield Layer("horizontal bars", label, np.column_stack([y + height / 2, width, x, height]))
        elif boxes:
            yield Layer("bars", label, np.column_stack([x + width / 2, height, y, width]))


def _drawn(axes: Any, artist: Any) -> tuple[str, Any]:
    """Anything that is not known counts by its outline, so that nothing drawn goes uncompared."""
    if _is(artist, "Line2D"):
        return _line(axes, artist)
    if _is(artist, "AxesImage") or _is(artist, "QuadMesh") or _is(artist, "PolyQuadMesh"):
        pixels = artist.get_array()
        if pixels.ndim == 3:
            pixels = pixels[..., :3] / 255 if pixels.dtype.kind in "iu" else pixels[..., :3]
        return "image", np.ma.atleast_2d(pixels)
    if _is(artist, "Quiver") or _is(artist, "Barbs"):
        u, v = (artist.U, artist.V) if _is(artist, "Quiver") else (artist.u, artist.v)
        return "arrows", np.column_stack(np.broadcast_arrays(*artist.get_offsets().T, u, v))
    if _is(artist, "PathCollection"):
        return "points", artist.get_offsets()
    if _is(artist, "Collection"):
        if len(artist.get_offsets()) > 1 and artist.get_array() is not None:  # hexbin
            return "cells", np.column_stack([artist.get_offsets(), artist.get_array()])
        return "shape", _outlines(artist.get_paths())
    if _is(artist, "Rectangle") and artist.sticky_edges.x + artist.sticky_edges.y:
        return "shape", []  # a bar, which `_bars` finds
    if _is(artist, "FancyArrowPatch"):  # Its path is in pixels, and it is an annotation.
        return "shape", []
    return "shape", _outlines([artist.get_patch_transform().transform_path(artist.get_path())])


def _outlines(paths: Any) -> Any:
    parts = []
    for path in paths:
        vertices = np.array(path.vertices, float)
        codes = np.zeros(len(vertices)) if path.codes is None else path.codes
        starts = np.flatnonzero(codes[1:] == path.MOVETO) + 1
        for piece, own in zip(np.split(vertices, starts), np.split(codes, starts), strict=True):
            if len(piece):
                piece[own == path.CLOSEPOLY] = piece[0]  # whose own vertex means nothing
                parts += [piece, _GAP]
    return np.concatenate(parts[:-1]) if parts else []


def _line(axes: Any, line: Any) -> tuple[str, Any]:
    data = np.array(line.get_xydata(), float)
    if _is(line, "AxLine"):
        (x, y), slope = line.get_xy1(), line.get_slope()
        return "line", [(x, y), line.get_xy2() if slope is None else (x + 1, y + slope)]
    if len(data) == 2 and line.get_transform() is axes.get_yaxis_transform():
        return "horizontal line", data[:1, 1:]
    if len(data) == 2 and line.get_transform() is axes.get_xaxis_transform():
        return "vertical line", data[:1, :1]
    if _counts_periods(axes.xaxis) and np.isfinite(data[:, 0]).all():
        periods = sys.modules["pandas"].PeriodIndex.from_ordinals(data[:, 0].astype(int), freq=axes.freq)
        data[:, 0] = import_module("matplotlib.dates").date2num(periods.to_timestamp().to_numpy())
    return "points" if line.get_linestyle() == "None" else "line", data


def _counts_periods(axis: Any) -> bool:
    """pandas draws a regular time series over its periods' numbers, and not over dates."""
    return axis.axis_name == "x" and _is(axis.get_major_locator(), "TimeSeries_DateLocator")


def _axis(axis: Any, has_bars: bool) -> PlotAxis:
    scale, locator = axis.get_scale(), axis.get_major_locator()
    if axis.axes.name == "polar" and axis is axis.axes.xaxis:
        scale = "polar"
    elif _is(locator, "DateLocator") or _counts_periods(axis):
        scale = "date"
    places, names = [], []
    is_named = (
        has_bars and _is(locator, "FixedLocator") and not _is(axis.get_major_formatter(), "ScalarFormatter")
    )
    if is_named or _is(locator, "StrCategoryLocator"):
        places = [float(place) for place in locator()]
        names = [str(name)[:200] for name in axis.get_major_formatter().format_ticks(places)]
    return PlotAxis(axis.get_label_text()[:200], scale, tuple(names), tuple(places))


def to_real(plot: Plot) -> Any:
    """A new Figure with the same data and texts, for a checker to look at."""
    figure = import_module("matplotlib.figure").Figure()
    if plot.title:
        figure.suptitle(plot.title)
    for number, panel in enumerate(plot.panels, 1):
        axes = figure.add_subplot(len(plot.panels), 1, number, polar=panel.x.scale == "polar")
        axes.set(title=panel.title, xlabel=panel.x.label, ylabel=panel.y.label)
        for name, axis in (("x", panel.x), ("y", panel.y)):
            if axis.scale in ("log", "symlog", "logit", "asinh"):
                axes.set(**{f"{name}scale": axis.scale})
            if axis.names:
                getattr(axes, f"set_{name}ticks")(axis.places, axis.names)
        for layer in panel.layers:
            _draw(axes, layer).set_label(layer.label or None)
        if panel.has_legend:
            axes.legend()
    return figure


def _draw(axes: Any, layer: Layer) -> Any:
    fields = layer.data.T
    match layer.kind:
        case "image":
            return axes.imshow(layer.data, origin="lower" if layer.rises else "upper")
        case "line":
            return axes.plot(*fields)[0]
        case "shape":
            return axes.fill(*fields)[0]
        case "bars" | "horizontal bars":
            place, length, base, width = fields
            return (axes.bar if layer.kind == "bars" else axes.barh)(place, length, width, base)
        case "horizontal line" | "vertical line":
            return (axes.axvline if layer.kind == "vertical line" else axes.axhline)(fields[0, 0])
        case "arrows":
            return axes.quiver(*fields)
    return axes.scatter(*fields[:2], c=fields[2] if layer.kind == "cells" else None)
