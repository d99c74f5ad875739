import matplotlib.pyplot as plt


def clean(log):
    # Step 1: tidy the names in a copy, before looking for repeats.
    tidied = log.assign(activation=log["activation"].str.strip().str.lower())
    return tidied.dropna(subset="accuracy").drop_duplicates()


def summarise(log):
    # Step 2: keep each run's last row.
    finals = log.sort_values("step").groupby(["activation", "seed"]).tail(1)
    # Step 3: group those by activation, and name each result.
    return finals.groupby("activation")["accuracy"].agg(runs="size", mean="mean", worst="min")


def plot_losses(log):
    # Step 4: a row for each step, and a column for each activation.
    losses = log.pivot_table(index="step", columns="activation", values="loss", aggfunc="mean")
    # Step 5: a line for each column.
    figure, axes = plt.subplots()
    losses.plot(ax=axes, logy=True, xlabel="Step", ylabel="Mean loss")
    return figure
