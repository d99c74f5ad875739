"""Requests that came with a key, so that a repeat does nothing twice."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, now


class KeyedRequest(Base):
    __tablename__ = "keyed_requests"

    key_hash: Mapped[str] = mapped_column(primary_key=True)
    request_hash: Mapped[str]
    began_at: Mapped[datetime] = mapped_column(default=now, index=True)
    sealed_answer: Mapped[bytes | None]  # none until it has been answered
