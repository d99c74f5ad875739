"""Your clean() returns the right rows, but it also changes the names in the caller's log. Work on a
copy."""


def clean(log):
    log["activation"] = log["activation"].str.strip().str.lower()
    return log.dropna(subset="accuracy").drop_duplicates()
