"""API tokens, and the key that signs cookies."""

from contextlib import suppress

from sqlalchemy import bindparam, select
from sqlalchemy.exc import IntegrityError

from grader.services.access import Actor
from grader.services.context import Context
from grader.services.text import clean_line, digest, new_token
from grader.store.models import ApiToken, Secret

_TOKEN_BY_HASH = select(ApiToken.id, ApiToken.name).where(ApiToken.token_hash == bindparam("token_hash"))


def create_admin_token(context: Context, name: str) -> str:
    """Only its hash is kept, so this is the one chance to read it."""
    token = f"grader_{new_token()}"
    with context.writing() as session:
        session.add(ApiToken(name=clean_line("name", name), token_hash=digest(token)))
    return token


def actor_for_token(context: Context, token: str) -> Actor | None:
    with context.reading() as session:
        found = session.execute(_TOKEN_BY_HASH, {"token_hash": digest(token)}).first()
    return Actor(name=found.name, is_admin=True, token_id=found.id) if found else None


def secret_key(context: Context) -> str:
    return context.settings.secret_key or _stored_secret(context, "secret_key")


def _stored_secret(context: Context, name: str) -> str:
    # If another process adds it first, ours is refused and we read theirs.
    with suppress(IntegrityError), context.writing() as session:
        if not session.get(Secret, name):
            session.add(Secret(name=name, value=new_token() + new_token()))
    with context.reading() as session:
        return session.get_one(Secret, name).value
