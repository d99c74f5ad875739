"""Your summarise() counts every row as a run. First keep only the last row of each activation and
seed."""


def summarise(log):
    return log.groupby("activation")["accuracy"].agg(runs="size", mean="mean", worst="min")
