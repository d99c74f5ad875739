"""Marks, and what staff set in their place. Scores are shares of an exercise's points."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of


class Mark(Base):
    """Derived. Only `services.marks` writes it, and can rebuild it."""

    __tablename__ = "marks"

    enrolment_id: Mapped[int] = mapped_column(part_of("enrolments"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), primary_key=True, index=True)
    score: Mapped[float | None]  # the override if there is one, or else `earned`
    earned: Mapped[float | None]  # by the submission that counts, less any late penalty
    overridden: Mapped[bool]
    submission_id: Mapped[int | None]
    late_days: Mapped[int]
    attempts: Mapped[int]  # submissions that have a score
    updated_at: Mapped[datetime]


class Override(Base):
    __tablename__ = "overrides"

    enrolment_id: Mapped[int] = mapped_column(part_of("enrolments"), primary_key=True)
    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), primary_key=True, index=True)
    score: Mapped[float]
