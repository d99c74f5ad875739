"""The tolerance of a case whose author set none, and whose expected floats are less precise than usual.

It is settled when the exercise is built, so a stored version keeps the tolerance that it was graded with.
"""

from collections.abc import Iterable

from grader.engine.model import codec
from grader.engine.model.exercise import Draw, Tolerance

_BY_BITS = {32: {"abs": 1e-5, "rel": 1e-4}, 16: {"abs": 1e-3, "rel": 2e-2}}


def fitted(tolerance: Tolerance, draws: Iterable[Draw]) -> Tolerance:
    if tolerance.model_fields_set & {"abs", "rel"}:
        return tolerance
    bits = min((codec.float_bits(draw.expected) for draw in draws if draw.expected), default=64)
    return tolerance.model_copy(update=_BY_BITS.get(bits))
