"""Reading the dates, numbers and revision of the staff's forms. A blank field is None."""

import math
from datetime import datetime

from flask import request

from grader.services.core.errors import Invalid
from grader.services.core.revisions import NOTHING


def local_time(name: str) -> datetime | None:
    if not (typed := request.form.get(name, "").strip()):
        return None
    try:
        return datetime.strptime(typed.replace("T", " "), "%Y-%m-%d %H:%M")
    except ValueError:
        raise Invalid(name, "Give a date and a time, such as 2030-03-01 23:59.") from None


def number(name: str) -> float | None:
    if not (typed := request.form.get(name, "").strip()):
        return None
    try:
        value = float(typed)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Invalid(name, "Give a number, such as 10 or 2.5.")
    return value


def whole_number(name: str) -> int | None:
    if (value := number(name)) is None:
        return None
    if not value.is_integer():
        raise Invalid(name, "Give a whole number, such as 3.")
    return int(value)


def sent_revision() -> str:
    """Unlike a program, a form always names one."""
    return request.form.get("revision", NOTHING)
