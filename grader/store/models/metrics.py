"""What spares the metrics from reading every result at each scrape."""

from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base


class ResultTally(Base):
    """Totals of the results up to an id. Derived, so deleting it loses nothing."""

    __tablename__ = "result_tallies"

    layout: Mapped[str] = mapped_column(primary_key=True)  # A release that counts otherwise starts afresh.
    totals: Mapped[dict[str, Any]] = mapped_column(JSON)
