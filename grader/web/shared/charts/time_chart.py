"""Running totals over time, on a course's clocks."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import chain, count, takewhile
from zoneinfo import ZoneInfo

from markupsafe import Markup

from grader.web.shared.charts import axes
from grader.web.shared.charts.axes import Axis
from grader.web.shared.charts.line_chart import Line, LineChart

_POINTS = 240
_MOST_TICKS = 4  # what a phone has room for
_SHORTEST_SECONDS = 120
_FEWEST_UPWARD = 5  # keeps the ticks whole numbers
_DAY = timedelta(days=1)
_STEPS_IN_A_DAY = [timedelta(minutes=minutes) for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)]


def running_totals_svg(title: str, moments: Mapping[str, Sequence[datetime]], time_zone: str) -> Markup:
    """A line for each label, of how many of its moments have passed. Each list is sorted."""
    zone = ZoneInfo(time_zone)
    seconds = {label: [moment.timestamp() for moment in own] for label, own in moments.items()}
    first, last = axes.extent(chain.from_iterable(seconds.values()))
    margin = max(last - first, _SHORTEST_SECONDS) * 0.02
    start = first - margin
    end = max(last, first + _SHORTEST_SECONDS) + margin
    x = Axis(start, end, _ticks(datetime.fromtimestamp(start, zone), datetime.fromtimestamp(end, zone)))
    xs = sorted({*x.ticks, *(start + x.length * point / _POINTS for point in range(_POINTS + 1))})
    lines = [
        Line(label, [bisect_right(own, at) for at in xs], "line", 2 * number)
        for number, (label, own) in enumerate(seconds.items())
    ]

    def words(at: float) -> str:
        return f"{datetime.fromtimestamp(at, zone):%-d %b %Y, %H:%M %Z}"

    y = axes.upward(0, max(_FEWEST_UPWARD, *map(len, seconds.values())))
    notes = [f"From {words(first)} to {words(last)}."]
    return LineChart(title, xs, x, y, lines, notes, x_name="Time", x_words=words).svg()


def _ticks(start: datetime, end: datetime) -> dict[float, str]:
    steps = chain(_STEPS_IN_A_DAY, (_DAY * days for days in count(1)))
    step = next(step for step in steps if step * _MOST_TICKS > end - start)
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    ticks = takewhile(lambda tick: tick <= end, (midnight + step * number for number in count()))
    return {
        tick.timestamp(): f"{tick:%H:%M}" if tick.hour or tick.minute else f"{tick:%-d %b}"
        for tick in ticks
        if tick >= start
    }
