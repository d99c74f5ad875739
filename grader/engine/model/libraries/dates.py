"""The dates and times of the standard library and numpy."""

import datetime as dt
import math
from importlib import import_module
from typing import Any

import numpy as np

from grader.engine.model.records import ArrayLike, object_array
from grader.engine.model.times import DAY, EPOCH, NANOSECONDS, Duration, Interval, Period, Timestamp

_MICROSECOND = dt.timedelta(microseconds=1)


def to_plain(value: Any) -> Any:
    if isinstance(value, dt.datetime):
        clock = (dt.datetime.combine(value.date(), value.time()) - EPOCH) // _MICROSECOND * 1000
        return Timestamp(clock, offset_of(value), zone_name(value.tzinfo), "datetime")
    if isinstance(value, dt.date):
        return Timestamp((value - EPOCH.date()).days * DAY, None, "", "date")
    if isinstance(value, dt.timedelta):
        return Duration(value // _MICROSECOND * 1000, "datetime")
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return _from_numpy(np.asarray(value))
    return None


def offset_of(moment: dt.datetime) -> int | None:
    offset = moment.utcoffset()
    return None if offset is None else int(offset.total_seconds())


def zone_name(zone: Any) -> str:
    """Empty for a zone that is only an offset."""
    # zoneinfo, pytz and dateutil each keep it in a place of their own.
    name = next(filter(None, (getattr(zone, key, None) for key in ("key", "zone", "_filename"))), "")
    return str(name).rpartition("zoneinfo/")[2]


def zone_of(name: str, offset: int) -> Any:
    return import_module("zoneinfo").ZoneInfo(name) if name else dt.timezone(dt.timedelta(seconds=offset))


def _from_numpy(array: Any) -> Any:
    kind, unit = array.dtype.kind, np.datetime_data(array.dtype)[0]
    if kind == "m" and unit in ("Y", "M"):  # of no fixed length
        return None
    unit = unit if unit in NANOSECONDS else "s"
    counts = array.astype(f"{kind}8[{unit}]").astype(np.int64).ravel().tolist()
    items: list[Any] = [
        Timestamp(n * NANOSECONDS[unit], None, "", "numpy")
        if kind == "M"
        else Duration(n * NANOSECONDS[unit], "numpy")
        for n in counts
    ]
    for place in np.flatnonzero(np.isnat(array)):
        items[place] = math.nan
    if not array.ndim:
        return items[0]
    return ArrayLike("times", array.dtype.name, None, object_array(items).reshape(array.shape))


def to_real(value: Timestamp | Duration | Period | Interval) -> Any:
    if isinstance(value, Period):
        return import_module("pandas").Period(ordinal=value.ordinal, freq=value.frequency)
    if isinstance(value, Interval):
        return import_module("pandas").Interval(value.left, value.right, value.closed)
    if isinstance(value, Duration):
        if value.origin == "datetime":
            return value.nanoseconds // 1000 * _MICROSECOND
        length = _to_numpy(value.nanoseconds, "m")
        return length if value.origin == "numpy" else import_module("pandas").Timedelta(length)
    if value.origin == "numpy":
        return _to_numpy(value.clock, "M")
    utc = value.clock - (value.offset or 0) * 10**9
    if value.origin == "pandas":
        moment = import_module("pandas").Timestamp(_to_numpy(utc, "M"))
    else:
        moment = EPOCH + utc // 1000 * _MICROSECOND
    if value.offset is not None:
        return moment.replace(tzinfo=dt.UTC).astimezone(zone_of(value.zone, value.offset))
    return moment.date() if value.origin == "date" else moment


def _to_numpy(nanoseconds: int, kind: str) -> Any:
    unit = "ns" if nanoseconds % 1000 else "us"
    return np.array(nanoseconds // NANOSECONDS[unit]).astype(f"{kind}8[{unit}]")[()]
