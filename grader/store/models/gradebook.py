"""Staff's comments, and the indexes that the gradebook's lists read."""

from datetime import datetime

from sqlalchemy import Index, literal_column
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of
from grader.store.models.submissions import Submission

# A literal, since a database cannot match a parameter to a partial index when it plans.
IS_GRADER_ERROR = Submission.verdict == literal_column("'grader_error'")

Index(None, Submission.exercise_id, Submission.received_at, Submission.id)
# Without this, SQLite would find one student's history by reading everyone's in the index above.
Index(None, Submission.exercise_id, Submission.enrolment_id, Submission.received_at)
Index(
    "ix_submissions_grader_errors",
    Submission.exercise_id,
    Submission.received_at,
    Submission.id,
    sqlite_where=IS_GRADER_ERROR,
    postgresql_where=IS_GRADER_ERROR,
)


class Comment(Base):
    """What staff tell a student about one submission."""

    __tablename__ = "comments"

    submission_id: Mapped[int] = mapped_column(part_of("submissions"), primary_key=True)
    text: Mapped[str]
    who: Mapped[str]  # their name at the time
    at: Mapped[datetime]
