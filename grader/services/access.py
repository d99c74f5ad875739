"""Who is asking, and what that allows in a course."""

from dataclasses import dataclass

from grader.store.models import Role


@dataclass(frozen=True)
class Actor:
    """A signed-in user or an API token."""

    name: str
    is_admin: bool
    user_id: int | None = None
    token_id: int | None = None


def may_enter(actor: Actor, role: Role | None) -> bool:
    """Here and below, `role` is the actor's own in the course, or None if they are not enrolled."""
    return actor.is_admin or role is not None


def is_staff(actor: Actor, role: Role | None) -> bool:
    return actor.is_admin or role in ("instructor", "assistant")
