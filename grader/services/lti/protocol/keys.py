"""The keys with which we sign, kept in the database so that replicas agree on them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from joserfc import jwt
from joserfc.jwk import RSAKey
from sqlalchemy import delete, or_, select, update

from grader.services.access.rights import Actor, require_admin
from grader.services.core.context import Context
from grader.services.core.text import new_token
from grader.store.models.base import now
from grader.store.models.lti import SigningKey

NOTICE = timedelta(hours=1)  # for platforms that cache our key set to learn of a new key
GRACE = timedelta(days=1)  # for what an old key signed to be checked
MESSAGE_SECONDS = 300
_CLOCK_ALLOWANCE_SECONDS = 5  # platforms refuse a message that seems to come from the future


@dataclass(frozen=True)
class KeyView:
    kid: str
    signs_from: datetime
    published_until: datetime | None
    is_signing: bool


def sign(context: Context, claims: dict[str, Any]) -> str:
    key = _signing(_published(context))
    issued = int(now().timestamp()) - _CLOCK_ALLOWANCE_SECONDS
    claims = claims | {"iat": issued, "exp": issued + MESSAGE_SECONDS, "jti": new_token()}
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims, _parsed(key.private_pem))


def key_set(context: Context) -> dict[str, Any]:
    return {
        "keys": [
            _parsed(key.private_pem).as_dict(private=False, kid=key.kid, alg="RS256", use="sig")
            for key in _published(context)
        ]
    }


def list_keys(context: Context, actor: Actor) -> list[KeyView]:
    require_admin(actor)
    keys = _published(context)
    return [KeyView(key.kid, key.signs_from, key.published_until, key is _signing(keys)) for key in keys]


def rotate(context: Context, actor: Actor) -> None:
    require_admin(actor)
    _published(context)  # There must be a key to sign with meanwhile.
    key = _new_key(now() + NOTICE)
    with context.writing() as session:
        session.execute(delete(SigningKey).where(SigningKey.published_until < now()))
        retire = update(SigningKey).filter_by(published_until=None)
        session.execute(retire.values(published_until=key.signs_from + GRACE))
        session.add(key)


def _published(context: Context) -> list[SigningKey]:
    """Oldest first. Two processes may each make a first key, and then both are published."""
    is_live = or_(SigningKey.published_until.is_(None), SigningKey.published_until > now())
    with context.reading() as session:
        keys = list(session.scalars(select(SigningKey).where(is_live).order_by(SigningKey.signs_from)))
    if not keys:
        keys = [_new_key(now())]
        with context.writing() as session:
            session.add_all(keys)
    return keys


def _signing(keys: list[SigningKey]) -> SigningKey:
    return next((key for key in reversed(keys) if key.signs_from <= now()), keys[0])


def _new_key(signs_from: datetime) -> SigningKey:
    key = RSAKey.generate_key(2048)
    return SigningKey(
        kid=key.thumbprint(), private_pem=key.as_pem(private=True).decode(), signs_from=signs_from
    )


@lru_cache(16)  # Reading a private key checks it, which is slow.
def _parsed(private_pem: str) -> RSAKey:
    return RSAKey.import_key(private_pem)
