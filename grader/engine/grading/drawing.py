"""Runs an exercise's plot on the loaded code."""

from grader.engine.comparing.plotting import Series, series_of
from grader.engine.grading.runner import Runner
from grader.engine.model import codec
from grader.engine.model.lesson import Plot
from grader.engine.model.values import reply_limit
from grader.engine.sandbox.replies import opened


def draw_plot(runner: Runner, plot: Plot) -> tuple[Series, ...] | None:
    """None where the code gives nothing to draw. Its time does not count towards the submission's."""
    spent = runner.cpu_seconds, runner.wall_seconds
    room = reply_limit(0)
    outcome = runner.call(plot.call, codec.encode({"xs": list(plot.xs)}, room), 0, room, room)
    runner.cpu_seconds, runner.wall_seconds = spent
    return series_of(opened(outcome)[1], len(plot.xs), len(plot.labels))
