"""Each person's work in progress. It is kept here, so that a shared computer need not keep it.

A save names the revision that it builds on. It never lands on newer work, and what it replaces is kept.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.engine.hand_in.code_only import as_text
from grader.engine.hand_in.files import HandIn
from grader.services.core.conflicts import retry_on_conflict
from grader.services.core.errors import Forbidden, NotFound
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.people.moved_drafts import CAME_FROM_AN_ENTRY
from grader.services.submissions import draft_notebooks, originals
from grader.services.submissions.draft_code import check_draft_size, discards_most, is_blank, revision_of
from grader.services.submissions.draft_notebooks import owner_of
from grader.services.submissions.submissions import get_submission
from grader.store.models import Submission
from grader.store.models.base import now
from grader.store.models.courses import CodeDraft, EarlierDraft
from grader.store.models.submissions import ORDER_OF_ARRIVAL

MAX_EARLIER_DRAFTS = 50  # for each person at each exercise


@dataclass(frozen=True)
class Stamp:
    """A page numbers its edits, since it may miss the answer to one, and they may arrive out of order."""

    page: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.page}.{self.number}"

    @classmethod
    def parse(cls, text: str) -> "Stamp | None":
        page, _, number = text.partition(".")
        is_valid = text.isascii() and len(text) <= 50 and page.isalnum() and number.isdigit()
        return cls(page, int(number)) if is_valid else None


@dataclass(frozen=True)
class Edit:
    source: bytes  # a packed hand-in, whose notebooks are bare
    base: str  # the revision that it builds on
    stamp: Stamp
    # A replacement does not grow out of its base. An overruling replaces even a newer draft.
    kind: Literal["change", "replacement", "overruling"] = "change"


@dataclass(frozen=True)
class Saved:
    revision: str  # for the page's next edit to build on
    set_aside_as: str | None = None  # an earlier draft's id, if a newer draft stood in the way


@dataclass(frozen=True)
class DraftView:
    id: str
    source: bytes
    saved_at: datetime
    stamp: Stamp | None = None
    submission_id: str | None = None  # where it is a submission, and no draft

    @property
    def hand_in(self) -> HandIn:
        return HandIn.unpack(self.source)

    @property
    def text(self) -> str:
        return as_text(self.hand_in)


def save_code_draft(exercise: ExerciseAccess, edit: Edit, *, submitted_as: str | None = None) -> Saved:
    """`submitted_as` is the submission that has just been made of this code, if any."""
    if exercise.course.actor.user_id is None:
        raise Forbidden("Only a person can keep a draft.")
    check_draft_size(HandIn.unpack(edit.source))
    save = partial(_save, exercise=exercise, edit=edit, submitted_as=submitted_as)
    return retry_on_conflict(exercise.course.context, save)


def latest_work(exercise: ExerciseAccess) -> DraftView | None:
    """The actor's draft or their last submission, whichever is newer. Its id is its revision."""
    with exercise.course.context.reading() as session:
        return _latest(session, exercise, session.get(CodeDraft, owner_of(exercise)))


def whole_work(exercise: ExerciseAccess, draft: DraftView) -> HandIn:
    """With its notebooks' text and outputs."""
    if not draft.submission_id or draft.hand_in.is_plain:
        return draft_notebooks.whole(exercise, draft.hand_in)
    context, actor = exercise.course.context, exercise.course.actor
    return originals.as_sent(context, get_submission(context, actor, draft.submission_id))


def earlier_drafts(exercise: ExerciseAccess) -> list[DraftView]:
    """The actor's, last kept first, without those that are the same as their latest work."""
    query = select(EarlierDraft).filter_by(**owner_of(exercise)).order_by(EarlierDraft.kept_at.desc())
    with exercise.course.context.reading() as session:
        draft = session.get(CodeDraft, owner_of(exercise))
        latest = _latest(session, exercise, draft)
        # A submission from elsewhere takes the draft's place without touching its row.
        found = [_view(draft)] if draft else []
        found += [DraftView(row.id, row.source, row.saved_at) for row in session.scalars(query)]
    return [each for each in found if not latest or revision_of(each.source) != latest.id]


def get_earlier_draft(exercise: ExerciseAccess, draft_id: str) -> DraftView:
    """Also once it has become the draft again, so that a link to it keeps working."""
    with exercise.course.context.reading() as session:
        if draft_id.isalnum() and (row := session.get(EarlierDraft, owner_of(exercise) | {"id": draft_id})):
            return DraftView(row.id, row.source, row.saved_at)
        if (draft := session.get(CodeDraft, owner_of(exercise))) and revision_of(draft.source) == draft_id:
            return _view(draft)
    raise NotFound("There is no such draft. Your history lists those that are kept.")


def _save(session: Session, exercise: ExerciseAccess, edit: Edit, submitted_as: str | None) -> Saved:
    draft = session.get(CodeDraft, owner_of(exercise), with_for_update=True)
    latest, revision = _latest(session, exercise, draft, submitted_as), revision_of(edit.source)
    if latest and latest.id == revision:
        # A submission leaves out files that nothing imports, and must not then take the draft's place.
        if submitted_as and not latest.hand_in.is_plain:
            _write(session, exercise, draft, edit.source, latest.stamp, revision)
        return Saved(revision)
    own = latest.stamp if latest and latest.stamp and latest.stamp.page == edit.stamp.page else None
    if latest and own and edit.stamp.number < own.number:  # It was overtaken on the way.
        return Saved(latest.id)
    if latest and not (own or edit.base == latest.id or edit.kind == "overruling"):
        _set_aside(session, exercise, edit)
        if submitted_as:  # which would otherwise be the latest work
            _write(session, exercise, draft, latest.source, latest.stamp, latest.id)
        return Saved(edit.base, set_aside_as=edit.stamp.page)
    grows = latest and edit.kind == "change" and not discards_most(latest.source, edit.source)
    _write(session, exercise, draft, edit.source, edit.stamp, latest.id if latest and grows else revision)
    return Saved(revision)


def _set_aside(session: Session, exercise: ExerciseAccess, edit: Edit) -> None:
    """A page's edits share one place in History, for as long as each grows out of the last."""
    query = select(EarlierDraft.source, EarlierDraft.saved_at).filter_by(**owner_of(exercise))
    last = session.execute(query.filter_by(id=edit.stamp.page)).first()
    if last and discards_most(last.source, edit.source) and not is_blank(last.source):
        _keep(session, exercise, DraftView(revision_of(last.source), last.source, last.saved_at))
    _keep(session, exercise, DraftView(edit.stamp.page, edit.source, now()))


def _write(
    session: Session,
    exercise: ExerciseAccess,
    draft: CodeDraft | None,
    source: bytes,
    stamp: Stamp | None,
    continued: str,
) -> None:
    """The old draft is kept, unless it is the revision that lives on in `source`."""
    if not draft:
        session.add(draft := CodeDraft(**owner_of(exercise), source=source, saved_at=now()))
    elif (old := _view(draft)).id != continued and not is_blank(old.source):
        _keep(session, exercise, old)
    draft.source, draft.stamp, draft.saved_at = source, str(stamp or ""), now()


def _keep(session: Session, exercise: ExerciseAccess, draft: DraftView) -> None:
    owner = owner_of(exercise)
    session.execute(delete(EarlierDraft).filter_by(**owner, id=draft.id))
    session.execute(delete(EarlierDraft).filter_by(**owner, source=draft.source).where(~CAME_FROM_AN_ENTRY))
    ids = select(EarlierDraft.id).filter_by(**owner).order_by(EarlierDraft.kept_at.desc())
    if oldest := session.scalars(ids.offset(MAX_EARLIER_DRAFTS - 1)).all():
        session.execute(delete(EarlierDraft).filter_by(**owner).where(EarlierDraft.id.in_(oldest)))
    session.add(EarlierDraft(**owner, id=draft.id, source=draft.source, saved_at=draft.saved_at))


def _latest(
    session: Session, exercise: ExerciseAccess, draft: CodeDraft | None, but: str | None = None
) -> DraftView | None:
    newest = (
        select(Submission.source, Submission.received_at, Submission.public_id)
        .filter_by(enrolment_id=exercise.course.enrolment_id, exercise_id=exercise.id)
        .where(Submission.public_id != (but or ""))
        .order_by(ORDER_OF_ARRIVAL.desc())
        .limit(1)
    )
    saved = _view(draft) if draft else None
    if not (sent := session.execute(newest).first()) or (saved and saved.saved_at >= sent.received_at):
        return saved
    submitted = DraftView(revision_of(sent.source), sent.source, sent.received_at, None, sent.public_id)
    return saved if saved and saved.id == submitted.id else submitted


def _view(draft: CodeDraft) -> DraftView:
    return DraftView(revision_of(draft.source), draft.source, draft.saved_at, Stamp.parse(draft.stamp))
