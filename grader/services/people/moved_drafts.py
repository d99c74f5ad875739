"""Code drafts when an enrolment changes hands. They are kept by user, and only one can be the draft."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.engine.hand_in.files import HandIn
from grader.engine.hand_in.outlines import outline
from grader.store.models import Exercise, User
from grader.store.models.courses import CodeDraft, DraftNotebook, EarlierDraft

# How a copy's id begins, by whom it came from.
_OF_AN_ENTRY, _OF_AN_ACCOUNT = "entry", "account"
CAME_FROM_AN_ENTRY = EarlierDraft.id.startswith(_OF_AN_ENTRY)


def keep_copies(session: Session, course_id: int, former: int, heir: int) -> None:
    """In the heir's History, before the drafts move: the heir's own may take their place."""
    origin = _OF_AN_ACCOUNT if session.get_one(User, former).email else _OF_AN_ENTRY
    drafts = select(CodeDraft).filter_by(user_id=former).join(Exercise).filter_by(course_id=course_id)
    for draft in session.scalars(drafts).all():
        key = {"user_id": heir, "exercise_id": draft.exercise_id, "id": f"{origin}{former}"}
        session.merge(EarlierDraft(**key, source=draft.source, saved_at=draft.saved_at))
    session.flush()


def give_back(session: Session, course_id: int, account_id: int, entry_user_id: int) -> None:
    """The drafts that a roster entry had when someone else's account took it."""
    copies = select(EarlierDraft).filter_by(user_id=account_id).where(CAME_FROM_AN_ENTRY)
    copies = copies.join(Exercise).filter_by(course_id=course_id).order_by(EarlierDraft.saved_at)
    for copy in session.scalars(copies).all():
        same = {"exercise_id": copy.exercise_id, "source": copy.source}
        copy.user_id = entry_user_id
        session.merge(CodeDraft(user_id=entry_user_id, **same, saved_at=copy.saved_at))
        for table in CodeDraft, EarlierDraft:
            session.execute(delete(table).filter_by(user_id=account_id, **same))
        _give_notebooks_back(session, copy, account_id)


def _give_notebooks_back(session: Session, draft: EarlierDraft, account_id: int) -> None:
    """The account keeps one only if a draft of its own is made of it too, as of a starter."""
    account = {"user_id": account_id, "exercise_id": draft.exercise_id}
    own = (select(table.source).filter_by(**account) for table in (CodeDraft, EarlierDraft))
    still_used = {rest for query in own for source in session.scalars(query) for rest in _rests(source)}
    for rest in _rests(draft.source):
        if notebook := session.get(DraftNotebook, account | {"id": rest}):
            key = account | {"user_id": draft.user_id, "id": rest}
            session.merge(DraftNotebook(**key, source=notebook.source))
            if rest not in still_used:
                session.delete(notebook)


def _rests(source: bytes) -> set[str]:
    return {file.rest for file in outline(HandIn.unpack(source)) if file.rest}
