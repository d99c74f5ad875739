"""The content of a large file, which is passed around by its hash and read a piece at a time."""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import IO, Any, Self

from pydantic_core import core_schema

PIECE_BYTES = 2**20


class Blob:
    __slots__ = ("digest", "pieces", "size")

    def __init__(self, digest: bytes, size: int, pieces: Callable[[], Iterable[bytes]]) -> None:
        """`digest` is the content's SHA-256. `pieces` reads it from the start, wherever it is kept."""
        self.digest, self.size, self.pieces = digest, size, pieces

    @classmethod
    def reading(cls, pieces: Callable[[], Iterable[bytes]]) -> Self:
        hashed, size = hashlib.sha256(), 0
        for piece in pieces():
            hashed.update(piece)
            size += len(piece)
        return cls(hashed.digest(), size, pieces)

    def checked_pieces(self) -> Iterator[bytes]:
        """For making a lasting copy. Raises OSError after the last piece, if they were not the content."""
        hashed = hashlib.sha256()
        for piece in self.pieces():
            hashed.update(piece)
            yield piece
        if hashed.digest() != self.digest:
            raise OSError("A provided file has changed since it was first read")

    def __len__(self) -> int:
        return self.size

    def __bytes__(self) -> bytes:
        return b"".join(self.pieces())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.is_instance_schema(cls)


Content = bytes | Blob
Files = dict[str, Content]  # by relative path. Only a provided file is ever a Blob.


def as_blob(content: Content) -> Blob:
    if isinstance(content, Blob):
        return content
    starts = range(0, len(content), PIECE_BYTES)
    return Blob.reading(lambda: (content[start : start + PIECE_BYTES] for start in starts))


class Spool:
    """One nameless temporary file for many blobs. It lasts for as long as any of them does."""

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def add(self, pieces: Iterable[bytes]) -> Blob:
        start = self._file.tell()
        self._file.writelines(pieces)
        self._file.flush()
        end = self._file.tell()
        return Blob.reading(lambda: self._read(start, end))

    def _read(self, start: int, end: int) -> Iterator[bytes]:
        for at in range(start, end, PIECE_BYTES):
            self._file.seek(at)
            piece = self._file.read(min(PIECE_BYTES, end - at))
            self._file.seek(0, os.SEEK_END)
            yield piece
