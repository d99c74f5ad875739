"""What staff changed."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, now, part_of


class AuditEntry(Base):
    __tablename__ = "audit_entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = mapped_column(part_of("courses"), index=True)
    at: Mapped[datetime] = mapped_column(default=now)
    who: Mapped[str]  # their name at the time
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"), index=True)
    action: Mapped[str]
    reason: Mapped[str]
    enrolment_id: Mapped[int | None] = mapped_column(part_of("enrolments"), index=True)
    exercise_id: Mapped[int | None] = mapped_column(
        ForeignKey("exercises.id", ondelete="SET NULL"), index=True
    )
