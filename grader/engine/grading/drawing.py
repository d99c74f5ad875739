"""Runs an exercise's plot on the loaded code."""

import numpy as np

from grader.engine.comparing.plotting import Series, series_of
from grader.engine.grading.runner import Runner
from grader.engine.model import codec
from grader.engine.model.lesson import Plot
from grader.engine.model.values import allowance_for, reply_limit
from grader.engine.sandbox.replies import opened


def draw_plot(runner: Runner, plot: Plot) -> tuple[Series, ...] | None:
    """None where the code gives nothing to draw."""
    room, shape = reply_limit(0), (len(plot.xs), len(plot.labels))
    outcome = runner.call(plot.call, codec.encode({"xs": list(plot.xs)}, room), 0, room, room)
    return series_of(opened(outcome, allowance=allowance_for([np.empty(shape)]))[1], *shape)
