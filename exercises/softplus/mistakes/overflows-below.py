"""For a very negative x, a step of your calculation is too large for a float. Your form suits positive
inputs. For negative ones, the definition is safe as it stands."""

import math


def solve(xs):
    return [x + math.log(1 + math.exp(-x)) for x in xs]
