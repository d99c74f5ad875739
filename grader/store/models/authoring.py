"""Exercises as their authors have them."""

from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of


class ExerciseDraft(Base):
    """It names no exercise: there is none, and so nothing to reach a student, until it is published."""

    __tablename__ = "exercise_drafts"

    course_id: Mapped[int] = mapped_column(part_of("courses"), primary_key=True)
    slug: Mapped[str] = mapped_column(primary_key=True)
    # Every save and published edit adds one. The row outlives its files, so that no number comes twice.
    revision: Mapped[int]
    # A msgpack map of path to bytes. Null while there is nothing unpublished.
    files: Mapped[bytes | None] = mapped_column(deferred=True)
    title: Mapped[str | None]
    base_version: Mapped[int] = mapped_column(default=0)  # how many versions there were when it was begun
    secret: Mapped[str | None]  # for its hidden inputs, until a version has one
    practice: Mapped[bool | None]  # what publishing it will make of practice. Null leaves that as it is.
