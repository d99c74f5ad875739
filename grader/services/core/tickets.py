"""Random tokens that stand for something for a short while. One made for one purpose serves no other."""

import json
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.services.core.text import digest, new_token
from grader.store.models.base import now
from grader.store.models.lti import Ticket

Purpose = Literal["nonce", "window", "pick", "course", "registration"]


def issue(session: Session, purpose: Purpose, content: Any, life: timedelta, token: str = "") -> str:
    """Raises `IntegrityError` if a given token has been issued already."""
    token = token or new_token()
    lapsed = select(Ticket.token_hash).where(Ticket.expires_at < now()).with_for_update(skip_locked=True)
    session.execute(delete(Ticket).where(Ticket.token_hash.in_(lapsed)))
    session.add(
        Ticket(token_hash=digest(purpose, token), content=json.dumps(content), expires_at=now() + life)
    )
    session.flush()
    return token


def read(session: Session, purpose: Purpose, token: str) -> Any:
    """None if it is unknown, used or too old."""
    ticket = session.get(Ticket, digest(purpose, token))
    return json.loads(ticket.content) if ticket and ticket.expires_at > now() else None


def take(session: Session, purpose: Purpose, token: str) -> Any:
    """Like `read`, and uses it up. Of two requests that race, one gets None."""
    used = delete(Ticket).where(Ticket.token_hash == digest(purpose, token), Ticket.expires_at > now())
    content = session.scalar(used.returning(Ticket.content))
    return content and json.loads(content)
