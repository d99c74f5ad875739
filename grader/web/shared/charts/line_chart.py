"""Lines on a pair of axes, as SVG with a legend and a table of values.

Everything is placed in percent, so the chart takes any size while its text and strokes keep theirs.
static/lab.js redraws `path`, `markers` and `cell` in the browser, by the same rules.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.web.shared.charts.axes import Axis, number

# A shape for each colour of pictures.css, which tells lines apart where the colours do not.
_SHAPES = (
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-3.7-3.7h7.4v7.4h-7.4z",
    "M0-5.2l5 8.7h-10z",
    "M0-5.3l5.3 5.3-5.3 5.3-5.3-5.3z",
    "M0 5.2l5-8.7h-10z",
    "M-1.7-5h3.4v3.3H5v3.4H1.7V5h-3.4V1.7H-5v-3.4h3.3z",
    "M0-6l1.7 3.7 4 .4-3 2.8.8 4L0 2.9l-3.5 2 .8-4-3-2.8 4-.4z",
    "M-4.5-4.5h9L1 0l3.5 4.5h-9L-1 0z",
)
_MARKERS_A_LINE = 3
_BACK_TO_FRONT = ("band", "thin", "line", "dashed")

# Not the app's environment: Markdown draws charts too, with no request at hand.
_TEMPLATES = Environment(
    loader=PackageLoader("grader.web", "."),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)


@dataclass(frozen=True)
class Line:
    label: str
    ys: Sequence[float | None]  # one for each x of the chart; a gap where it is not finite
    style: str  # one of _BACK_TO_FRONT
    colour: int  # from 0 to 7

    @property
    def shape(self) -> str:
        return _SHAPES[self.colour]


@dataclass(frozen=True)
class LineChart:
    title: str
    xs: Sequence[float]  # rising
    x: Axis
    y: Axis
    lines: Sequence[Line]
    notes: Sequence[str] = ()
    x_name: str = "x"
    x_words: Callable[[float], str] | None = None  # for the table, where x is not a plain number

    def svg(self) -> Markup:
        layers = sorted(enumerate(self.lines), key=lambda entry: _BACK_TO_FRONT.index(entry[1].style))
        return Markup(
            _TEMPLATES.get_template("shared/charts/_line_chart.html").render(chart=self, layers=layers)
        )

    @cached_property
    def _x_places(self) -> list[str]:
        return [f"{self.x.place(x):.2f}" for x in self.xs]

    def path(self, line: Line) -> str:
        steps, drawing, place = [], False, self.y.place
        for x, y in zip(self._x_places, line.ys, strict=True):
            if y is None or not math.isfinite(y):
                drawing = False
                continue
            # A step of no length shows a point between two gaps as a dot.
            steps.append(f"L{x} {place(y):.2f}" if drawing else f"M{x} {place(y):.2f}h0")
            drawing = True
        return "".join(steps)

    def is_marked(self, line: Line) -> bool:
        """Shapes are for lines that only their colour would tell apart."""
        return sum(other.style == line.style for other in self.lines) > 1

    def markers(self, line: Line) -> list[tuple[int, str, float | None]]:
        """The index and the place of each. They are staggered, so that lines that coincide all show."""
        if not self.is_marked(line):
            return []
        marked = [other for other in self.lines if self.is_marked(other)]
        offset = (marked.index(line) + 0.5) / len(marked)
        points = [int((turn + offset) / _MARKERS_A_LINE * len(self.xs)) for turn in range(_MARKERS_A_LINE)]
        heights = [None if (y := line.ys[at]) is None or not self.y.holds(y) else y for at in points]
        return [
            (at, self._x_places[at], None if y is None else round(self.y.place(y), 2))
            for at, y in zip(points, heights, strict=True)
        ]

    @property
    def tabulated(self) -> list[int]:
        """The points that the table lists: both ends, and the one at each tick."""
        last = len(self.xs) - 1
        at_ticks = (bisect_left(self.xs, tick - self.x.length * 1e-9, hi=last) for tick in self.x.ticks)
        return sorted({0, *at_ticks, last})

    @staticmethod
    def cell(value: float | None, axis: Axis) -> str:
        if value is None or not math.isfinite(value):
            return "not finite"
        return number(value if abs(value) > axis.length * 1e-12 else 0)  # Less is float noise.
