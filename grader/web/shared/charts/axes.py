"""A chart's axes: what they span, their round ticks, and where a value falls on them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

# Beyond these, the length of an axis or of one of its steps would not fit in a float.
_LARGEST, _SHORTEST = 1e300, 1e-290
# A wild value is drawn this far outside the chart, in percent, where its line looks upright.
OVERSHOOT = 2000
# What a phone has room for along the bottom.
_CHARACTERS_ACROSS = 36


@dataclass(frozen=True)
class Axis:
    start: float  # the value at the left, or at the top
    end: float
    ticks: dict[float, str]

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    def place(self, value: float) -> float:
        """In percent of the way along."""
        percent = (value - self.start) / (self.end - self.start) * 100
        return -OVERSHOOT if percent < -OVERSHOOT else OVERSHOOT if percent > OVERSHOOT else percent

    def holds(self, value: float) -> bool:
        return 0 <= self.place(value) <= 100


def across(low: float, high: float) -> Axis:
    low, high = _drawable(low, high)
    for most in 8, 5, 3, 2:
        ticks = _round_ticks(low, high, most)
        if len(ticks) * (max(map(len, ticks.values()), default=0) + 1) <= _CHARACTERS_ACROSS:
            break
    return Axis(low, high, ticks)


def upward(low: float, high: float) -> Axis:
    """With a margin, so that a line along either end is drawn whole."""
    low, high = _drawable(low, high)
    margin = (high - low) * 0.05
    return Axis(high + margin, low - margin, _round_ticks(low - margin, high + margin, 8))


def extent(values: Iterable[float | None]) -> tuple[float, float]:
    """The lowest and the highest finite value, or zeros where there is none."""
    finite = [value for value in values if value is not None and math.isfinite(value)]
    return min(finite, default=0), max(finite, default=0)


def number(value: float, digits: int = 4) -> str:
    rounded = f"{value + 0.0:.{digits}g}"  # Adding zero drops the sign of -0.0.
    if 1 <= abs(value) < 1e6:
        rounded = f"{float(rounded):.15g}"
    return rounded.replace("e+0", "e+").replace("e-0", "e-").replace("e+", "e").replace("-", "\N{MINUS SIGN}")


def _drawable(low: float, high: float) -> tuple[float, float]:
    low, high = (min(max(end, -_LARGEST), _LARGEST) for end in (low, high))
    size = max(abs(low), abs(high))
    if high - low > max(size * 1e-9, _SHORTEST):
        return low, high
    room = max(size / 2, 1)
    return low - room, high + room


def _round_ticks(low: float, high: float, most_steps: int) -> dict[float, str]:
    """The multiples of 1, 2 or 5 times a power of ten."""
    least = (high - low) / most_steps
    power = math.floor(math.log10(least))
    digit = next(digit for digit in (1, 2, 5, 10) if float(f"{digit}e{power}") >= least * (1 - 1e-9))
    step = float(f"{digit}e{power}")
    multiples = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    values = [float(f"{multiple * digit}e{power}") for multiple in multiples]
    return {value: number(value, _digits(value)) for value in values}


def _digits(value: float) -> int:
    """How many significant digits it takes to write."""
    return len(f"{abs(value):.14e}".partition("e")[0].rstrip("0")) - 1 or 1
