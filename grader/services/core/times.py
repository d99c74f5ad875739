"""Dates as staff set them and everyone reads them: whole minutes on the course's clocks."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from grader.services.core.errors import Invalid

FIRST_YEAR, LAST_YEAR = 2000, 2199


def to_the_minute(moment: datetime, zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(zone)):%a %-d %b %Y, %H:%M %Z}"


def on_the_clock(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None, second=0, microsecond=0)


def start_of_minute(
    field: str, given: datetime | None, zone: str, stored: datetime | None
) -> datetime | None:
    """In UTC. A time without a zone is in the course's. `stored` is the time that it replaces."""
    if given is None:
        return None
    if not FIRST_YEAR <= given.year <= LAST_YEAR:
        raise Invalid(field, f"The year must be from {FIRST_YEAR} to {LAST_YEAR}, not {given.year}.")
    given = given.replace(second=0, microsecond=0)
    if given.tzinfo is None:
        # A form sends back what it showed, which is no guess even in the hour that comes twice.
        given = stored if stored and on_the_clock(stored, zone) == given else _placed(field, given, zone)
    return given.astimezone(UTC).replace(second=0, microsecond=0)


def end_of_minute(field: str, given: datetime | None, zone: str, stored: datetime | None) -> datetime | None:
    """A deadline of 23:59 lasts for as long as the clock shows 23:59."""
    start = start_of_minute(field, given, zone, stored)
    return start and start.replace(second=59, microsecond=999_999)


def _placed(field: str, local: datetime, zone: str) -> datetime:
    first, second = (local.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))
    if first == second:
        return first
    fault = "comes twice" if first < second else "does not exist"
    raise Invalid(
        field,
        f"{local:%H:%M on %-d %b %Y} {fault} in {zone}, because the clocks go "
        f"{'back' if first < second else 'forward'}. Choose another time.",
    )
