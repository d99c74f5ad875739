"""A submission's hand marks as its student sees them. Until release, they depend on no marker's work."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.engine.model.rubrics import RubricPart
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.marking.decisions import Decision
from grader.services.marking.markings import MarkingView, markings_in
from grader.services.marks.released import HAND_MARKS_ARE_OUT
from grader.services.submissions.submissions import get_submission
from grader.store.models import Submission
from grader.store.models.marking import SecondLook
from grader.store.models.marks import Mark

MAX_LOOKS = 3  # at one part of one submission


@dataclass(frozen=True)
class SecondLookView:
    """Points are in the rubric's unit."""

    id: int
    request: str
    asked_at: datetime
    points_before: float
    reply: str | None
    replied_by: str | None
    replied_at: datetime | None
    points_after: float | None

    @classmethod
    def of(cls, row: SecondLook) -> "SecondLookView":
        return cls(**{name: getattr(row, name) for name in cls.__dataclass_fields__})


@dataclass(frozen=True)
class OwnPart:
    rubric: RubricPart
    decision: Decision | None  # None, like the points, while it is unmarked
    points: float | None
    second_looks: list[SecondLookView]
    why_not_again: str | None  # why no second look can be asked for


@dataclass(frozen=True)
class OwnMarks:
    is_marked_by_hand: bool = False
    is_released: bool = False
    counts: bool = False  # known only once they are released
    parts: tuple[OwnPart, ...] = ()
    titles: dict[str, str] = field(default_factory=dict)  # by part, which are no secret
    is_next: bool = False  # It will count once it is marked, and an earlier one's mark stands until then.


def own_marks(context: Context, actor: Actor, submission_id: str) -> OwnMarks:
    """For anyone who may see the submission."""
    get_submission(context, actor, submission_id)
    with context.reading() as session:
        submission = session.scalar(select(Submission).filter_by(public_id=submission_id))
        return own_marks_in(session, submission) if submission else OwnMarks()


def own_marks_in(session: Session, submission: Submission) -> OwnMarks:
    if not (markings := markings_in(session, submission)):
        return OwnMarks()
    titles = {marking.part.name: marking.part.title for marking in markings}
    if not session.scalar(select(Submission.id).where(Submission.id == submission.id, HAND_MARKS_ARE_OUT)):
        return OwnMarks(is_marked_by_hand=True, titles=titles)
    own = {"enrolment_id": submission.enrolment_id, "exercise_id": submission.exercise_id}
    query = select(Mark.shown_submission_id, Mark.submission_id).filter_by(**own)
    shown_id, counted_id = session.execute(query).first() or (None, None)
    counts = shown_id == submission.id
    looks = session.scalars(
        select(SecondLook).filter_by(submission_id=submission.id).order_by(SecondLook.id)
    ).all()
    parts = [
        _part(marking, [SecondLookView.of(row) for row in looks if row.part == marking.part.name], counts)
        for marking in markings
    ]
    return OwnMarks(
        True, True, counts, tuple(parts), titles, is_next=counted_id == submission.id and not counts
    )


def _part(marking: MarkingView, looks: list[SecondLookView], counts: bool) -> OwnPart:
    why_not = None
    if marking.points is None:
        why_not = "This part has not been marked yet."
    elif not counts:
        why_not = "Another submission counts, so these marks are no part of your mark."
    elif any(look.reply is None for look in looks):
        why_not = "You have asked for a second look at this part, and staff have not replied yet."
    elif len(looks) >= MAX_LOOKS:
        why_not = f"A part may be looked at again {MAX_LOOKS} times. Please talk to the course\u2019s staff."
    decision = None if marking.points is None else marking.decision
    return OwnPart(marking.part, decision, marking.points, looks, why_not)
