"""A matplotlib figure as plain data: what is drawn on each pair of axes, without its styling."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.engine.model.records import Record, are_texts, is_tuple_of

# What each row of a layer's data holds, for each kind but "image".
FIELDS = {
    "line": ("x", "y"),
    "points": ("x", "y"),
    "bars": ("x", "height", "bottom", "width"),
    "horizontal bars": ("y", "length", "left", "thickness"),
    "horizontal line": ("y",),
    "vertical line": ("x",),
    "shape": ("x", "y"),  # outlines, with a row of NaN between two
    "arrows": ("x", "y", "u", "v"),
    "cells": ("x", "y", "value"),
}


@dataclass(frozen=True, eq=False)
class Layer(Record):
    kind: str
    label: str
    data: Any
    rises: bool = False  # whether an image's first row is at the bottom, which is only style

    def is_sound(self) -> bool:
        data = self.data
        if not are_texts(self.kind, self.label) or type(data) is not np.ndarray:
            return False
        if data.dtype.kind != "f" or not data.size or type(self.rises) is not bool:
            return False
        if self.kind == "image":
            return data.ndim == 2 or data.shape[2:] == (3,)
        return self.kind in FIELDS and data.shape[1:] == (len(FIELDS[self.kind]),)


@dataclass(frozen=True, eq=False)
class PlotAxis(Record):
    label: str
    scale: str  # matplotlib's name for it, or date or polar
    names: tuple[str, ...]  # of the categories along it
    places: tuple[float, ...]  # of those names

    def is_sound(self) -> bool:
        return (
            is_tuple_of(self.names, str)
            and is_tuple_of(self.places, float)
            and len(self.names) == len(self.places)
            and are_texts(self.label, self.scale, *self.names)
        )


@dataclass(frozen=True, eq=False)
class Panel(Record):
    """One Axes."""

    title: str
    x: PlotAxis
    y: PlotAxis
    layers: tuple[Layer, ...]
    has_legend: bool

    def is_sound(self) -> bool:
        has_axes = is_tuple_of((self.x, self.y), PlotAxis)
        has_layers = is_tuple_of(self.layers, Layer) and bool(self.layers)
        return has_axes and has_layers and are_texts(self.title) and type(self.has_legend) is bool


@dataclass(frozen=True, eq=False)
class Plot(Record):
    title: str
    panels: tuple[Panel, ...]

    __hash__ = None  # type: ignore[assignment]

    def is_sound(self) -> bool:
        return are_texts(self.title) and is_tuple_of(self.panels, Panel)
