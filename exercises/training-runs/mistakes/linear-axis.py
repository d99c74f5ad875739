"""Your lines are right, but the y axis is linear, which hides the differences between small losses. Make
it logarithmic."""

import matplotlib.pyplot as plt


def plot_losses(log):
    losses = log.pivot_table(index="step", columns="activation", values="loss", aggfunc="mean")
    figure, axes = plt.subplots()
    losses.plot(ax=axes, xlabel="Step", ylabel="Mean loss")
    return figure
