def relu6(x):
    # Step 1: lift anything below the floor.
    lifted = max(0.0, float(x))
    # Step 2: lower anything above the ceiling.
    return min(lifted, 6.0)


def solve(xs):
    # Step 3: apply it to each input.
    return [relu6(x) for x in xs]
