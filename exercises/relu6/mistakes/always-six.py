"""Every input gives 6. Follow the input 3 through your code: neither the floor nor the ceiling should
change it."""


def solve(xs):
    return [max(min(0, x), 6) for x in xs]
