"""Sentences about values."""

from grader.engine.comparing.comparison import Difference
from grader.engine.model.plurals import count
from grader.engine.model.rendering import kind_of, render
from grader.engine.model.values import NUMBERS, SEQUENCES, Opaque, shape_of

_BRIEF = 60


def describe(difference: Difference, got: object, want: object) -> str:
    """Complete a sentence that starts with the call: "returned ..., but should return ...."."""
    if shapes := _differing_shapes(got, want, difference):
        if shapes[0] == (0,):
            return f"returned {_with_kind(got)}, but should return {_with_kind(want)}."
        return f"returned shape {shapes[0]}, but should return shape {shapes[1]}."
    place = "".join(f"[{render(step, _BRIEF)}]" for step in difference.path)
    at = f" at {place}" if place else ""
    if difference.kind == "missing":
        return f"returned {kind_of(got)} that lacks {render(difference.want, _BRIEF)}{at}."
    if difference.kind == "extra":
        return f"returned {kind_of(got)} with an extra {render(difference.got, _BRIEF)}{at}."
    if difference.kind == "length":
        returned, expected = count(len(difference.got), "item"), str(len(difference.want))
    elif difference.kind == "type":
        returned, expected = _with_kind(difference.got), _with_kind(difference.want)
    else:
        returned, expected = render(difference.got, _BRIEF), render(difference.want, _BRIEF)
    return f"returned {returned}{at}, but should return {expected}{' there' if place else ''}."


def _differing_shapes(
    got: object, want: object, difference: Difference
) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    about_type = not isinstance(difference.got, (*SEQUENCES, *NUMBERS))
    if difference.kind == "type" and (about_type or not difference.path):
        return None
    if difference.kind == "value" or not isinstance(got, SEQUENCES) or not isinstance(want, SEQUENCES):
        return None
    got_shape, want_shape = shape_of(got), shape_of(want)
    return (got_shape, want_shape) if got_shape and want_shape and got_shape != want_shape else None


def _with_kind(value: object) -> str:
    if value is None or isinstance(value, Opaque):
        return kind_of(value)
    if isinstance(value, SEQUENCES):
        shape = shape_of(value)
        if shape == (0,):
            return f"an empty {kind_of(value).partition(' ')[2]}"
        return f"{kind_of(value)} of shape {shape}" if shape else kind_of(value)
    return f"{kind_of(value)} ({render(value, _BRIEF)})"
