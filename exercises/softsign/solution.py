def softsign(x):
    # Step 1: the denominator is at least 1, whatever the sign of x.
    denominator = 1 + abs(x)
    # Step 2: the numerator keeps the sign.
    return x / denominator


def solve(xs):
    # Step 3: apply it to each input.
    return [softsign(x) for x in xs]
