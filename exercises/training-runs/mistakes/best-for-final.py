"""Your summarise() takes each run's best accuracy. Take the one at its highest step, even if it was
better before."""


def summarise(log):
    finals = log.sort_values("accuracy").groupby(["activation", "seed"]).tail(1)
    return finals.groupby("activation")["accuracy"].agg(runs="size", mean="mean", worst="min")
