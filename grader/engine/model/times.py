"""Timestamps, durations, periods and intervals as plain data. They can be keys and labels."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.engine.model.records import Record, are_texts

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}  # in each unit
DAY = 86_400 * 10**9
EPOCH = dt.datetime(1970, 1, 1)
_PERIOD_UNITS = {"Y": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}


def _is_count(value: object) -> bool:
    return type(value) is int and value.bit_length() < 100


@dataclass(frozen=True, repr=False)
class Timestamp(Record):
    """Two are equal if their clocks read the same, at the same offset from UTC. A date is its midnight."""

    clock: int  # nanoseconds since 1970 on the local clock
    offset: int | None  # seconds ahead of UTC; None without a time zone
    zone: str = field(default="", compare=False)
    origin: str = field(default="pandas", compare=False)  # or date, datetime or numpy

    def is_sound(self) -> bool:
        has_offset = self.offset is None or _is_count(self.offset)
        return _is_count(self.clock) and has_offset and are_texts(self.zone, self.origin)

    def __repr__(self) -> str:
        try:
            moment = EPOCH + dt.timedelta(microseconds=self.clock // 1000)
        except OverflowError:
            return f"<{self.clock // DAY} days from 1970>"
        if self.offset is None and not self.clock % DAY:
            return str(moment.date())
        text = f"{moment:%F %T.%f}{self.clock % 1000:03}" if self.clock % 1000 else str(moment)
        if self.offset is None:
            return text
        hours, minutes = divmod(abs(self.offset) // 60, 60)
        return f"{text}{'-' if self.offset < 0 else '+'}{hours:02}:{minutes:02}"


@dataclass(frozen=True, repr=False)
class Duration(Record):
    nanoseconds: int
    origin: str = field(default="pandas", compare=False)  # or datetime or numpy

    def is_sound(self) -> bool:
        return _is_count(self.nanoseconds) and are_texts(self.origin)

    def __repr__(self) -> str:
        days, rest = divmod(abs(self.nanoseconds), DAY)
        seconds, fraction = divmod(rest, 10**9)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{'-' * (self.nanoseconds < 0)}{days} days {clock}{f'.{fraction:09}'.rstrip('0').rstrip('.')}"


@dataclass(frozen=True, repr=False)
class Period(Record):
    ordinal: int  # as pandas counts them
    frequency: str

    def is_sound(self) -> bool:
        return _is_count(self.ordinal) and are_texts(self.frequency)

    def __repr__(self) -> str:
        base, ordinal = self.frequency.removesuffix("-DEC"), self.ordinal
        if base == "Q":
            return f"{1970 + ordinal // 4}Q{ordinal % 4 + 1}"
        if base == "W-SUN" and abs(ordinal) < 2**40:
            return f"{np.datetime64(7 * ordinal - 10, 'D')}/{np.datetime64(7 * ordinal - 4, 'D')}"
        if base in _PERIOD_UNITS and abs(ordinal) < 2**40:
            return str(np.array(ordinal).astype(f"M8[{_PERIOD_UNITS[base]}]"))
        return f"<period {ordinal} of {self.frequency}>"


@dataclass(frozen=True, repr=False)
class Interval(Record):
    left: Any
    right: Any
    closed: str  # left, right, both or neither

    def is_sound(self) -> bool:
        ends = (self.left, self.right)
        return are_texts(self.closed) and all(
            _is_count(end) or type(end) in (float, Timestamp, Duration) for end in ends
        )

    def __repr__(self) -> str:
        opening = "[" if self.closed in ("left", "both") else "("
        return f"{opening}{self.left!r}, {self.right!r}{']' if self.closed in ('right', 'both') else ')'}"


TIMES = (Timestamp, Duration, Period, Interval)
