import matplotlib.pyplot as plt
import pandas as pd


def clean(log):
    """Return a new frame with tidy names, no missing accuracy and no repeated row."""
    tidied = log.copy()
    # Your code goes here.
    return tidied


def summarise(log):
    """Return the runs, mean and worst of each activation's final accuracies."""
    summary = pd.DataFrame(columns=["runs", "mean", "worst"])
    # Your code goes here.
    return summary


def plot_losses(log):
    """Return a figure of each activation's mean loss against the step."""
    figure, axes = plt.subplots()
    # Your code goes here.
    return figure


# This runs on your computer, and not while you are graded.
if __name__ == "__main__":
    import logs

    log = clean(logs.load())
    print(summarise(log))
    plot_losses(log)
    plt.show()
