"""Whether a figure shows the expected data on the expected scales and, if not, what differs."""

from typing import Any

import numpy as np

from grader.engine.comparing.closeness import Block, doubtful
from grader.engine.comparing.columns import Differ
from grader.engine.comparing.rows import unpaired_row
from grader.engine.model.exercise import Tolerance
from grader.engine.model.plots import FIELDS, Layer, Panel, Plot, PlotAxis
from grader.engine.model.plurals import count, miscounted
from grader.engine.model.rendering import cell_text, layer_outline
from grader.engine.model.tables import Column
from grader.engine.model.times import Timestamp

# These look the same however many calls drew them, and in whatever order.
_POOLED = ("points", "bars", "horizontal bars", "horizontal line", "vertical line", "arrows", "cells")
_DATED_DAYS = 500_000


def figure_difference(got: Plot, want: Plot, tolerance: Tolerance, differ: Differ) -> str | None:
    """Completes "returned a figure in which ..."."""
    if len(got.panels) != len(want.panels):
        return miscounted(len(got.panels), len(want.panels), "plot") if got.panels else "nothing is drawn"
    for number, pair in enumerate(zip(got.panels, want.panels, strict=True), 1):
        if detail := panel_difference(*pair, tolerance, differ):
            return detail if len(want.panels) == 1 else f"plot {number} differs: {detail}"
    return None


def panel_difference(got: Panel, want: Panel, tolerance: Tolerance, differ: Differ) -> str | None:
    got_kinds, want_kinds = ({layer.kind for layer in panel.layers} for panel in (got, want))
    if lacking := next((layer for layer in want.layers if layer.kind not in got_kinds), None):
        if other := next((layer for layer in got.layers if layer.kind not in want_kinds), None):
            return f"you drew {layer_outline(other)}, but should draw {layer_outline(lacking)}"
        return f"you should also draw {layer_outline(lacking)}"
    if other := next((layer for layer in got.layers if layer.kind not in want_kinds), None):
        return f"you should not draw {layer_outline(other)}"
    if detail := _axis_difference("x", got.x, want.x) or _axis_difference("y", got.y, want.y):
        return detail
    for kind in sorted(want_kinds):
        own, wanted = ([layer for layer in panel.layers if layer.kind == kind] for panel in (got, want))
        if kind in _POOLED:
            detail = _pooled_difference(own, wanted, want, tolerance, differ)
        else:
            detail = _layers_difference(own, wanted, want, tolerance)
        if detail:
            return detail
    return None


def _axis_difference(name: str, got: PlotAxis, want: PlotAxis) -> str | None:
    if got.scale != want.scale:
        return f"the {name} axis has a {cell_text(got.scale)} scale, but should have a {want.scale} scale"
    for place, wanted in enumerate(want.names):
        if place >= len(got.names):
            return f"the {name} axis lacks the category `{cell_text(wanted)}`"
        if got.names[place] != wanted:
            found = cell_text(got.names[place])
            return (
                f"category {place + 1} on the {name} axis is `{found}`, but should be `{cell_text(wanted)}`"
            )
    return None


def _pooled_difference(
    got: list[Layer], want: list[Layer], panel: Panel, tolerance: Tolerance, differ: Differ
) -> str | None:
    kind = want[0].kind
    noun, fields = kind.removesuffix("s"), FIELDS[kind][: 3 if "bars" in kind else None]  # Width is style.
    own, wanted = (np.concatenate([layer.data for layer in layers]) for layers in (got, want))
    if len(own) != len(wanted):
        return miscounted(len(own), len(wanted), noun)
    pairs = [
        (Column("number", "", own[:, field]), Column("number", "", wanted[:, field]))
        for field in range(len(fields))
    ]
    if (row := unpaired_row(pairs, tolerance, differ)) is None:
        return None
    axes = {"x": panel.x, "y": panel.y}
    facts = [
        f"{field} = {_number(value, axes.get(field))}"
        for field, value in zip(fields, wanted[row], strict=False)
        if value or field not in ("bottom", "left")
    ]
    return f"the {noun} with {', '.join(facts)} is missing"


def _layers_difference(got: list[Layer], want: list[Layer], panel: Panel, tolerance: Tolerance) -> str | None:
    """Each expected layer needs one of its own, drawn in any order."""
    kind = want[0].kind
    if len(got) != len(want):
        return miscounted(len(got), len(want), kind)
    spare, lacking = list(got), list(want)
    for by_label in (True, False):  # so that the layer left over is the one that the student got wrong
        for wanted in list(lacking):
            choice = (layer for layer in spare if (layer.label == wanted.label) == by_label)
            if partner := next((layer for layer in choice if _is_like(layer, wanted, tolerance)), None):
                spare.remove(partner)
                lacking.remove(wanted)
    if not lacking:
        return None
    wanted = lacking[0]
    own = next((layer for layer in spare if layer.label == wanted.label), spare[0])
    name = f"the {kind}" if len(want) == 1 else f"{kind} {got.index(own) + 1}"
    name = f"the {kind} `{cell_text(own.label)}`" if own.label else name
    if own.data.shape != wanted.data.shape:
        if kind == "image":
            return f"{name} has shape {own.data.shape}, but should have shape {wanted.data.shape}"
        return f"{name} has {count(len(own.data), 'point')}, but should have {len(wanted.data)}"
    wrong = _wrong(own.data, wanted.data, tolerance)
    with np.errstate(all="ignore"):  # The worst place is the one to see in the picture.
        errors = np.where(wrong, np.abs(own.data - wanted.data), -1)
    place = tuple(map(int, np.unravel_index(errors.argmax(), wrong.shape)))
    if kind == "image":
        found, right = _number(own.data[place]), _number(wanted.data[place])
        return f"{name} has {found} at {list(place)}, but should have {right}"
    points = (layer.data[place[0]] for layer in (own, wanted))
    found, right = (f"{_number(x, panel.x)}, {_number(y, panel.y)}" for x, y in points)
    return f"{name} goes through ({found}), but should go through ({right})"


def _is_like(got: Layer, want: Layer, tolerance: Tolerance) -> bool:
    if got.data.shape != want.data.shape:
        return False
    directions = [got.data, got.data[::-1]] if want.kind == "line" else [got.data]
    return any(not _wrong(data, want.data, tolerance).any() for data in directions)


def _wrong(got: Any, want: Any, tolerance: Tolerance) -> Any:
    return doubtful(Block(got, False, ()), Block(want, False, ()), tolerance)


def _number(value: Any, axis: PlotAxis | None = None) -> str:
    """As the axis would show it."""
    if axis and value in axis.places:
        return f"`{cell_text(axis.names[axis.places.index(value)])}`"
    if axis and axis.scale == "date" and abs(value) < _DATED_DAYS:
        return repr(Timestamp(round(float(value) * 86_400) * 10**9, None))
    return f"{float(value) + 0.0:.8g}"
