"""A result as curves to draw."""

from grader.engine.comparing.numeric import real_block

Series = tuple[float | None, ...]


def series_of(value: object, points: int, curves: int) -> tuple[Series, ...] | None:
    """None unless there is one number, or one row of `curves` numbers, for each point."""
    block = real_block(value)
    shapes = [(points, curves), (points,)] if curves == 1 else [(points, curves)]
    if block is None or block.values.shape not in shapes:
        return None
    columns = block.values.astype(float).reshape(points, curves).T.tolist()
    # Five digits are finer than any screen, and keep reports small. NaN fails the test, and so does
    # a number that would round up to infinity.
    return tuple(tuple(float(f"{y:.5g}") if abs(y) < 1e308 else None for y in ys) for ys in columns)
