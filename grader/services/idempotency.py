"""Doing a request at most once for each key. Submissions keep their own keys, in their own transaction.

An answer may hold a secret, such as a webhook's or a link. So it is encrypted with the caller's token and
key, of which the database has only hashes.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError

from grader.services.context import Context
from grader.services.errors import Conflict, DatabaseUnavailable, ServiceError, Throttled
from grader.services.text import digest
from grader.store.models.base import now
from grader.store.models.idempotency import KeyedRequest

KEPT_FOR = timedelta(days=1)
PRESUMED_LOST_AFTER = timedelta(minutes=2)  # longer than any request waits
WAIT_SECONDS = 5.0
_RECHECK_SECONDS = 0.05
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Keyed:
    token: str = field(repr=False)
    key: str = field(repr=False)
    request: str  # a digest of all that it asks

    def derive(self, purpose: str) -> str:
        return digest(purpose, self.token, self.key)

    @property
    def key_hash(self) -> str:
        return self.derive("row")

    @property
    def request_hash(self) -> str:
        return digest(self.derive("request"), self.request)

    @property
    def cipher(self) -> AESGCM:
        return AESGCM(bytes.fromhex(self.derive("cipher")))


def once(context: Context, keyed: Keyed, answer: Callable[[], bytes]) -> bytes:
    """Call `answer`, or give what it gave before. If it refuses, the key is free again."""
    deadline = time.monotonic() + WAIT_SECONDS
    while earlier := claim(context, keyed):
        if sealed := earlier.sealed_answer:
            return keyed.cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        _pause(context, earlier, deadline)
    try:
        given = answer()
    except DatabaseUnavailable:
        raise  # Its change may have been committed, so the key stays taken.
    except ServiceError:
        with context.writing() as session:
            session.execute(delete(KeyedRequest).filter_by(key_hash=keyed.key_hash))
        raise
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = nonce + keyed.cipher.encrypt(nonce, given, None)
    with suppress(DatabaseUnavailable), context.writing() as session:  # It is done, so say so regardless.
        session.execute(update(KeyedRequest).filter_by(key_hash=keyed.key_hash).values(sealed_answer=sealed))
    return given


def claim(context: Context, keyed: Keyed) -> KeyedRequest | None:
    """Tie the key to this request. If it was already, gives the record of that."""
    while True:
        has_lapsed = KeyedRequest.began_at < now() - KEPT_FOR
        with context.reading() as session:
            earlier = session.scalar(
                select(KeyedRequest).filter_by(key_hash=keyed.key_hash).where(~has_lapsed)
            )
        if earlier and earlier.request_hash != keyed.request_hash:
            raise Conflict("This idempotency key was already used for a different request.")
        if earlier:
            return earlier
        with suppress(IntegrityError):  # Its twin was quicker.
            with context.writing() as session:
                lapsed = select(KeyedRequest.key_hash).where(has_lapsed).with_for_update(skip_locked=True)
                session.execute(delete(KeyedRequest).where(KeyedRequest.key_hash.in_(lapsed)))
                session.add(KeyedRequest(key_hash=keyed.key_hash, request_hash=keyed.request_hash))
            return None


def _pause(context: Context, earlier: KeyedRequest, deadline: float) -> None:
    if earlier.began_at < now() - PRESUMED_LOST_AFTER:
        raise Conflict(
            "The first request with this idempotency key was interrupted, and may or may not have taken "
            "effect. Look, and if it did not, send it with a new key."
        )
    # It counts among the waiters, whose number is capped.
    with context.wakeups.expecting_result(earlier.key_hash) as may_wait:
        if not may_wait or time.monotonic() > deadline:
            raise Throttled("The first request with this idempotency key has no answer yet.", WAIT_SECONDS)
        may_wait.wait(_RECHECK_SECONDS)
