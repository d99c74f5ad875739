"""Large provided files, each stored once for all courses. See `store/blobs.py`."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of


class StoredBlob(Base):
    __tablename__ = "blobs"

    digest: Mapped[bytes] = mapped_column(primary_key=True)  # the SHA-256 of its content
    is_whole: Mapped[bool]
    touched_at: Mapped[datetime]  # when it was last about to be used


class BlobPiece(Base):
    __tablename__ = "blob_pieces"

    digest: Mapped[bytes] = mapped_column(ForeignKey("blobs.digest", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class ExerciseBlob(Base):
    """One of the exercise's versions holds it."""

    __tablename__ = "exercise_blobs"

    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), primary_key=True)
    digest: Mapped[bytes] = mapped_column(ForeignKey("blobs.digest"), primary_key=True, index=True)


class DraftBlob(Base):
    """The draft holds it, unless the draft no longer has any files."""

    __tablename__ = "draft_blobs"

    course_id: Mapped[int] = mapped_column(part_of("courses"), primary_key=True)
    slug: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[bytes] = mapped_column(ForeignKey("blobs.digest"), primary_key=True, index=True)
