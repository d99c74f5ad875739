"""Any two units pass whose sum with unit 0 stays close to the target."""

import numpy as np

TARGET_XS = [0, 1, 2, 3]
TARGET_YS = [2, 0, 1, 4]
FIXED_UNIT = [-2, 2]
TOLERANCE = 0.01
ROUNDING = 1e-9  # so that a miss of exactly 0.01 passes


def check(given, got, expected):
    if "xs" in given:
        return check_heights(given["xs"], got)
    if len(got) != 2 or not np.isfinite(np.array(got, dtype=float)).all():
        return "Give a finite weight and bias for each of two units."
    # Both curves are straight between their bends, so the largest gap is at a bend or an end.
    xs = sorted(TARGET_XS + [-b / w for w, b in got if w and 0 < -b / w < 3])
    return check_heights(xs, [sum(max(0, w * x + b) for w, b in [FIXED_UNIT, *got]) for x in xs])


def check_heights(xs, heights):
    for x, height in zip(xs, heights, strict=True):
        target = np.interp(x, TARGET_XS, TARGET_YS)
        if not abs(height - target) <= TOLERANCE + ROUNDING:
            return f"At x = {x:g} your units add up to {height:g}, but the target is {target:g}."
    return True
