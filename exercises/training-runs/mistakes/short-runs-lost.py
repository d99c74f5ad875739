"""Your summarise() loses the runs that stopped early. Find the highest step of each run, and not of the
whole log."""


def summarise(log):
    finals = log[log["step"] == log["step"].max()]
    return finals.groupby("activation")["accuracy"].agg(runs="size", mean="mean", worst="min")
