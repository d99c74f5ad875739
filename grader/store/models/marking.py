"""Marking by hand. A `part` is empty where the exercise is marked as a whole."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, part_of

MARKED_BY_HAND = "hand-marked"  # how a marking's entry in the audit log starts


class Marking(Base):
    """What a marker decided about one part of one submission."""

    __tablename__ = "markings"

    submission_id: Mapped[int] = mapped_column(part_of("submissions"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), index=True)
    items: Mapped[list[str]] = mapped_column(JSON)  # the names of those ticked
    adjustment: Mapped[float]
    comment: Mapped[str]
    line_comments: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    is_finished: Mapped[bool]
    # Derived, in the rubric's unit. Null while it is unfinished, or rests on what the rubric no longer has.
    points: Mapped[float | None]
    marker: Mapped[str]  # such as "user 7" or "token 3"
    who: Mapped[str]  # their name at the time
    at: Mapped[datetime]


class MarkingClaim(Base):
    """Keeps other markers away from a part of a submission for a while."""

    __tablename__ = "marking_claims"

    submission_id: Mapped[int] = mapped_column(part_of("submissions"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    marker: Mapped[str] = mapped_column(index=True)
    who: Mapped[str]
    expires_at: Mapped[datetime]


class AnswerDigest(Base):
    """Derived when markers first need it: what groups and orders a part of a submission in their queue."""

    __tablename__ = "answer_digests"

    submission_id: Mapped[int] = mapped_column(part_of("submissions"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    # The row is out of date once either of these differs.
    basis: Mapped[str]  # a digest of what the exercise says belongs to the part
    result_id: Mapped[int]
    digest: Mapped[str] = mapped_column(index=True)  # equal within a group
    score: Mapped[float]  # the share of the part's automatic points
    behaviour: Mapped[str]


class Remark(Base):
    """A comment that markers keep, to use again."""

    __tablename__ = "remarks"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), index=True)
    part: Mapped[str]
    text: Mapped[str]


class SecondLook(Base):
    """A student's request that staff look again at one marked part, and the reply."""

    __tablename__ = "second_looks"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(part_of("submissions"), index=True)
    part: Mapped[str]
    exercise_id: Mapped[int] = mapped_column(part_of("exercises"), index=True)
    request: Mapped[str]
    asked_at: Mapped[datetime]
    points_before: Mapped[float]  # in the rubric's unit
    # These are null while it waits.
    reply: Mapped[str | None]
    replied_by: Mapped[str | None]  # their name at the time
    replied_at: Mapped[datetime | None]
    points_after: Mapped[float | None]
