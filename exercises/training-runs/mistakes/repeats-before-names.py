"""Your clean() keeps rows that differ only in how the name was spelt. Tidy the names first, and then drop
the repeats."""


def clean(log):
    log = log.drop_duplicates()
    tidied = log.assign(activation=log["activation"].str.strip().str.lower())
    return tidied.dropna(subset="accuracy")
