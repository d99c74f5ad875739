"""Stores plain data under the hash of its content, so that an exercise's versions share what is equal.

Each large member of a value is a part of its own, and its container holds the member's key in its place.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

import msgpack
from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from grader.engine.model.blobs import Blob
from grader.store import blobs
from grader.store.models.courses import ExercisePart

# A smaller member stays in its container, since each part costs a query.
MIN_PART_BYTES = 16 * 1024
_KEY = 1  # the MessagePack extension type that stands for a part
_BLOB = 2  # and for a blob, by its hash and size

_READ = select(ExercisePart.data).where(ExercisePart.key == bindparam("key")).limit(1)
_ADD = insert(ExercisePart)


def write(session: Session, exercise_id: int, value: object) -> bytes:
    """Gives its key. The caller holds the lock on the exercise's course."""
    connection = session.connection()
    stored = set(connection.scalars(select(ExercisePart.key).filter_by(exercise_id=exercise_id)))

    def store(data: bytes) -> bytes:
        if (key := hashlib.sha256(data).digest()) not in stored:
            connection.execute(_ADD, {"key": key, "exercise_id": exercise_id, "data": data})
            stored.add(key)
        return key

    def outline(value: object) -> object:
        if isinstance(value, dict):
            return {name: member(each) for name, each in value.items()}
        return [member(each) for each in value] if isinstance(value, list | tuple) else value

    def member(value: object) -> object:
        data = pack(value := outline(value))
        return value if len(data) < MIN_PART_BYTES else msgpack.ExtType(_KEY, store(data))

    return store(pack(outline(value)))


def copy(session: Session, exercise_id: int, *keys: bytes) -> None:
    """Give a new exercise these parts and their members, since each exercise's are deleted with it."""
    waiting, copied = set(keys), set[bytes]()
    while waiting := waiting - copied:
        copied.add(key := waiting.pop())
        data = fetch(session, key)
        session.connection().execute(_ADD, {"key": key, "exercise_id": exercise_id, "data": data})
        unpack(data, waiting.add, _reading_beside(session))


def read(session: Session, key: bytes) -> Any:
    return unpack_in(session, fetch(session, key))


def fetch(session: Session, key: bytes) -> bytes:
    """One part, packed."""
    return bytes(session.connection().execute(_READ, {"key": key}).scalar_one())


def pack(value: object) -> bytes:
    """A blob's content is left out. Whoever stores the value must hold the blob too."""
    return bytes(msgpack.packb(value, default=_reference_to))


def unpack(data: bytes, value_of: Callable[[bytes], object], reading: blobs.Sessions) -> Any:
    """`value_of` is given the key of each member that is a part of its own. Blobs will use `reading`."""

    def member(kind: int, key: bytes) -> object:
        return blobs.stored(reading, key[:32], int.from_bytes(key[32:])) if kind == _BLOB else value_of(key)

    return msgpack.unpackb(data, ext_hook=member)


def unpack_in(session: Session, data: bytes) -> Any:
    return unpack(data, lambda member: read(session, member), _reading_beside(session))


def _reading_beside(session: Session) -> blobs.Sessions:
    """A blob may be read after the session has ended."""
    return partial(Session, session.get_bind())


def _reference_to(blob: Blob) -> msgpack.ExtType:
    return msgpack.ExtType(_BLOB, blob.digest + blob.size.to_bytes(8))
