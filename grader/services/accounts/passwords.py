"""Password rules and hashing."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from grader.engine.model.source import encode_text
from grader.engine.sandbox import cpus
from grader.services.core.errors import Invalid, Throttled

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1024
MAX_IN_LINE = 320  # a large class. Each holds one of the server's threads.
RETRY_SECONDS = 5

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a class that signs in together must take turns.
_turns = threading.Semaphore(2)
_places = threading.Semaphore(MAX_IN_LINE)


@contextmanager
def place_in_line() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Throttled(
            "Many people are signing in just now, so your password was not looked at. "
            "Enter it again in a few seconds.",
            RETRY_SECONDS,
        )
    try:
        yield
    finally:
        _places.release()


def hash_new_password(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise Invalid("password", f"The password must have at least {MIN_PASSWORD_LENGTH} characters.")
    if len(password) > MAX_PASSWORD_LENGTH:
        raise Invalid("password", f"The password must have at most {MAX_PASSWORD_LENGTH} characters.")
    with place_in_line(), _turns, cpus.away_from_home():
        return _hasher.hash(_as_bytes(password))


def password_matches(password: str, stored_hash: str | None) -> bool:
    """Call it with a `place_in_line`."""
    password_bytes = _as_bytes(password[: MAX_PASSWORD_LENGTH + 1])
    with _turns, cpus.away_from_home():
        if stored_hash is None:
            _hasher.hash(password_bytes)  # so that the time taken does not tell who has an account
            return False
        try:
            return _hasher.verify(stored_hash, password_bytes)
        except VerifyMismatchError:
            return False


def _as_bytes(password: str) -> bytes:
    # Keyboards differ in how they compose an accented letter.
    return encode_text(unicodedata.normalize("NFKC", password))
