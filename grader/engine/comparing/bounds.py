"""A result that need only be at least one number, or at most another."""

from grader.engine.model.exercise import Draw

# An accuracy of 0.9 in float32 is a little below 0.9. The tolerance would swamp a bound such as 1e-9.
_ROUNDING = 2**-23


def is_within(got: object, draw: Draw) -> bool:
    if isinstance(got, bool) or not isinstance(got, int | float):
        return False
    slack = _ROUNDING if isinstance(got, float) else 0
    low, high = draw.at_least, draw.at_most
    return (low is None or got >= low - slack * abs(low)) and (
        high is None or got <= high + slack * abs(high)
    )


def bounds_in_words(draw: Draw) -> str:
    bounds = {"at least": draw.at_least, "at most": draw.at_most}
    return " and ".join(f"{words} {bound:.12g}" for words, bound in bounds.items() if bound is not None)
