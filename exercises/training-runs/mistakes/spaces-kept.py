"""Your clean() leaves spaces around some names, so one activation would count as several. Strip them
too."""


def clean(log):
    tidied = log.assign(activation=log["activation"].str.lower())
    return tidied.dropna(subset="accuracy").drop_duplicates()
