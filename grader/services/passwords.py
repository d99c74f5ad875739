"""Password rules and hashing."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from grader.judging.source import encode_text
from grader.services.errors import Invalid

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1024

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a class that signs in together must take turns.
_turns = threading.Semaphore(2)


def hash_new_password(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise Invalid("password", f"The password must have at least {MIN_PASSWORD_LENGTH} characters.")
    if len(password) > MAX_PASSWORD_LENGTH:
        raise Invalid("password", f"The password must have at most {MAX_PASSWORD_LENGTH} characters.")
    with _turns:
        return _hasher.hash(_as_bytes(password))


def password_matches(password: str, stored_hash: str | None) -> bool:
    password_bytes = _as_bytes(password[: MAX_PASSWORD_LENGTH + 1])
    with _turns:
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
