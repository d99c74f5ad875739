"""The values of a lab's sliders, as a form sends them and as a submission records them."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction

from grader.engine.model.lesson import Lab, Slider
from grader.services.core.errors import Invalid

# Keeps a slider's field apart from the form's others, whatever its author named it.
_FIELD_PREFIX = "slider-"
_SETTING = re.compile(r"^    (\w+) = (\S+)$", re.MULTILINE)


def starts(lab: Lab) -> dict[str, float]:
    return {slider.name: _snapped(slider, slider.start) for slider in lab.sliders}


def values_from_form(lab: Lab, form: Mapping[str, str]) -> dict[str, float]:
    return {slider.name: _read(slider, form.get(_FIELD_PREFIX + slider.name, "")) for slider in lab.sliders}


def values_from_source(lab: Lab, text: str) -> dict[str, float]:
    """The values that `Lab.source` wrote. Any other code, which the API may bring, gives the starts."""
    try:
        return values_from_form(lab, {_FIELD_PREFIX + name: value for name, value in _SETTING.findall(text)})
    except Invalid:
        return starts(lab)


def _read(slider: Slider, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not slider.min <= value <= slider.max:
        message = f"{slider.label} must be a number from {slider.min:.15g} to {slider.max:.15g}."
        raise Invalid(_FIELD_PREFIX + slider.name, message)
    return _snapped(slider, value)


def _snapped(slider: Slider, value: float) -> float:
    """The nearest step, as a browser picks it. Exact decimals keep 0.3 from being 0.30000000000000004."""
    low, high, step, exact = (Fraction(str(each)) for each in (slider.min, slider.max, slider.step, value))
    steps = min((exact - low + step / 2) // step, (high - low) // step)
    return float(low + steps * step)
