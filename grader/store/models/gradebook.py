"""Staff's comments."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of


class Comment(Base):
    """What staff tell a student about one submission."""

    __tablename__ = "comments"

    submission_id: Mapped[int] = mapped_column(part_of("submissions"), primary_key=True)
    text: Mapped[str]
    who: Mapped[str]  # their name at the time
    at: Mapped[datetime]
