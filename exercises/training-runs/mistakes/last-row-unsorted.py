"""Your summarise() takes the row that happens to come last in the log, whose rows are in no order. Sort
by step first."""


def summarise(log):
    finals = log.groupby(["activation", "seed"]).tail(1)
    return finals.groupby("activation")["accuracy"].agg(runs="size", mean="mean", worst="min")
