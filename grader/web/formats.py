"""Scores and times, as pages show them."""

from datetime import datetime
from zoneinfo import ZoneInfo


def percent(score: float) -> str:
    """Never rounded to all or nothing."""
    return f"{min(max(round(score * 100), 1), 99) if 0 < score < 1 else round(score * 100)}%"


def in_zone(moment: datetime, zone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(zone)):%-d %b %Y, %H:%M:%S %Z}"
