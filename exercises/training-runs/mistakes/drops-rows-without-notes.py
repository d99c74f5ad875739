"""Your clean() drops every row that has any missing value, and most rows have no note. Tell dropna() to
look only at the accuracy."""


def clean(log):
    tidied = log.assign(activation=log["activation"].str.strip().str.lower())
    return tidied.dropna().drop_duplicates()
