"""Doing a request once for each key. Submissions keep their own keys, on their own rows.

A key is stored by the transaction that makes the request's change. So whatever breaks off a request, either
nothing happened and the key is free, or the change is made and the key says so.

A response may hold a secret, such as a webhook's or a link. So it is encrypted with the caller's token and
key, of which the database has only hashes.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.services.core.context import Context
from grader.services.core.errors import Conflict, DatabaseUnavailable, ServiceError, Throttled
from grader.services.core.text import digest
from grader.store.models.base import now
from grader.store.models.idempotency import KeyedRequest
from grader.store.transaction import Transaction

KEPT_FOR = timedelta(days=1)
PRESUMED_LOST_AFTER = timedelta(minutes=2)  # longer than any request waits
WAIT_SECONDS = 5.0
_RECHECK_SECONDS = 0.05
_NONCE_BYTES = 12


class ResponseLost(Exception):
    """The first request made its change, and was broken off before its response was stored."""


class StillRunning(Throttled):
    """The first request made its change, and has not yet responded."""


class _DuplicateRequest(Exception):
    pass


@dataclass(frozen=True)
class IdempotencyKey:
    token: str = field(repr=False)
    key: str = field(repr=False)
    request: str  # a digest of all that it asks
    # A form's key. It stands for the last request that changed something, and a different one takes it over.
    is_reusable: bool = False
    wait_seconds: float | None = None  # for the first request's response, if not WAIT_SECONDS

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


@dataclass
class _KeyWriter:
    """Stores the key with the request's first change. A duplicate fails here, and its change is undone."""

    keyed: IdempotencyKey
    holds_key: bool = False

    def write(self, session: Transaction) -> None:
        if not self.holds_key:
            session.flush()
            _take(session, self.keyed)
            session.after_commit.add(self._committed)

    def _committed(self) -> None:
        self.holds_key = True


def once(
    context: Context,
    keyed: IdempotencyKey,
    respond: Callable[[Context], bytes],
    refusals: tuple[type[Exception], ...] = (ServiceError,),
) -> bytes:
    """Call `respond` with the context to use, or give what it gave before. A refusal frees the key again."""
    while (given := earlier_response(context, keyed)) is None:
        with suppress(_DuplicateRequest):
            return _first(context, keyed, respond, refusals)
    return given


def earlier_response(context: Context, keyed: IdempotencyKey) -> bytes | None:
    """It waits for a request that is under way."""
    deadline = time.monotonic() + (keyed.wait_seconds or WAIT_SECONDS)
    while earlier := _earlier(context, keyed):
        if sealed := earlier.sealed_answer:
            return keyed.cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        _pause(context, earlier, deadline)
    return None


def free(context: Context, keyed: IdempotencyKey, older_than: timedelta) -> None:
    """Let an answered request be made again."""
    is_over = KeyedRequest.began_at < now() - older_than, KeyedRequest.sealed_answer.is_not(None)
    with context.writing() as session:
        session.execute(delete(KeyedRequest).filter_by(key_hash=keyed.key_hash).where(*is_over))


def claim(context: Context, keyed: IdempotencyKey) -> None:
    """Only tie the key to this request, which is safe to do again."""
    while not _earlier(context, keyed):
        with suppress(_DuplicateRequest), context.writing() as session:
            _take(session, keyed)


def _first(
    context: Context,
    keyed: IdempotencyKey,
    respond: Callable[[Context], bytes],
    refusals: tuple[type[Exception], ...],
) -> bytes:
    writer = _KeyWriter(keyed)
    own_row = {"key_hash": keyed.key_hash, "request_hash": keyed.request_hash}
    try:
        given = respond(context.with_last_step(writer))
    except DatabaseUnavailable:
        raise
    except Exception as error:
        if not writer.holds_key:
            _yield_to_duplicate(context, keyed)  # What stood in its way may be a duplicate's change.
        elif isinstance(error, refusals):
            with context.writing() as session:
                session.execute(delete(KeyedRequest).filter_by(**own_row))
        raise
    if keyed.is_reusable and not writer.holds_key:
        _yield_to_duplicate(context, keyed)
        return given
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = nonce + keyed.cipher.encrypt(nonce, given, None)
    with suppress(DatabaseUnavailable), context.writing() as session:  # It is done, so say so regardless.
        if not writer.holds_key:  # It changed nothing.
            _take(session, keyed)
        session.execute(update(KeyedRequest).filter_by(**own_row).values(sealed_answer=sealed))
    return given


def _yield_to_duplicate(context: Context, keyed: IdempotencyKey) -> None:
    if _earlier(context, keyed):
        raise _DuplicateRequest from None


def _take(session: Session, keyed: IdempotencyKey) -> None:
    lapsed = select(KeyedRequest.key_hash).where(KeyedRequest.began_at < now() - KEPT_FOR)
    lapsed = lapsed.with_for_update(skip_locked=True)
    session.execute(delete(KeyedRequest).where(KeyedRequest.key_hash.in_(lapsed)))
    if keyed.is_reusable:
        other = KeyedRequest.request_hash != keyed.request_hash
        session.execute(delete(KeyedRequest).filter_by(key_hash=keyed.key_hash).where(other))
    try:
        session.execute(insert(KeyedRequest).values(key_hash=keyed.key_hash, request_hash=keyed.request_hash))
    except IntegrityError:
        raise _DuplicateRequest from None


def _earlier(context: Context, keyed: IdempotencyKey) -> KeyedRequest | None:
    query = select(KeyedRequest).filter_by(key_hash=keyed.key_hash)
    with context.reading() as session:
        earlier = session.scalar(query.where(KeyedRequest.began_at >= now() - KEPT_FOR))
    if earlier and earlier.request_hash != keyed.request_hash:
        if keyed.is_reusable:
            return None
        raise Conflict("This idempotency key was already used for a different request.")
    return earlier


def _pause(context: Context, earlier: KeyedRequest, deadline: float) -> None:
    if earlier.began_at < now() - PRESUMED_LOST_AFTER:
        raise ResponseLost(
            "The first request with this idempotency key took effect, but the server was interrupted before "
            "it could answer. Look up what it made. A new key would do it a second time."
        )
    # It counts among the waiters, whose number is capped.
    with context.wakeups.expecting_result(earlier.key_hash) as may_wait:
        if not may_wait or time.monotonic() > deadline:
            raise StillRunning(
                "The first request with this idempotency key took effect, and has no answer yet.",
                WAIT_SECONDS,
            )
        may_wait.wait(_RECHECK_SECONDS)
