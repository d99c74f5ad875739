"""Runs an exercise's plot on the loaded code."""

from grader.grading.runner import Runner
from grader.judging import codec
from grader.judging.lesson import Plot
from grader.judging.plotting import Series, series_of
from grader.judging.values import reply_limit
from grader.sandbox.replies import opened


def draw_plot(runner: Runner, plot: Plot) -> tuple[Series, ...] | None:
    """None where the code gives nothing to draw. Its time does not count towards the submission's."""
    spent = runner.cpu_seconds, runner.wall_seconds
    room = reply_limit(0)
    outcome = runner.call(plot.call, codec.encode({"xs": list(plot.xs)}, room), 0, room, room)
    runner.cpu_seconds, runner.wall_seconds = spent
    return series_of(opened(outcome)[1], len(plot.xs), len(plot.labels))
