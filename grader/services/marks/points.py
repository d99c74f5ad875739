"""Points as every page and file shows them."""


def rounded(points: float) -> float:
    """To two places, halves upwards, even those that binary fractions leave a hair short."""
    return round(points + 1e-9, 2)


def points_text(points: float) -> str:
    return f"{rounded(points):.2f}".rstrip("0").rstrip(".")
