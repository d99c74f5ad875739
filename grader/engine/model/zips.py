"""Reads a zip. Nothing in it is ever written to disk by its name."""

import errno
import io
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from grader.engine.model.blobs import PIECE_BYTES

MAX_ENTRIES = 20_000
_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED, _UTF_8 = 0x1, 0x800


class BadZip(Exception):
    def __init__(self, cause: str, entry: str | None = None) -> None:
        super().__init__(cause)
        self.entry = entry


class Reader:
    """Of one entry."""

    def __init__(self, archive: ZipFile, entry: ZipInfo) -> None:
        self._archive, self._entry = archive, entry
        self.size = entry.file_size  # It may hold less than it declares, but no more is ever read.

    def __call__(self, most: int) -> bytes:
        with _open(self._archive, self._entry) as stream:
            return stream.read(most)

    def pieces(self) -> Iterator[bytes]:
        with _open(self._archive, self._entry) as stream:
            yield from iter(partial(stream.read, PIECE_BYTES), b"")


@contextmanager
def zip_entries(data: bytes | IO[bytes]) -> Iterator[list[tuple[str, Reader]]]:
    """Its files, each with its name as the zip gives it."""
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    if _count_entries(file) > MAX_ENTRIES:
        raise BadZip(f"It holds more than {MAX_ENTRIES:,} files.")
    try:
        with ZipFile(file) as archive:
            files = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
            yield [(_name_of(entry), Reader(archive, entry)) for entry in files]
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
        OSError,
    ) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # which is a seek to before the start
            raise
        raise BadZip("It is not a zip file, or it is damaged.") from None


def _count_entries(file: IO[bytes]) -> int:
    """At least as many as there are, before zipfile makes an object of each."""
    file.seek(0)
    count, tail = 0, b""
    while piece := file.read(PIECE_BYTES):
        count += (tail + piece).count(_ENTRY_SIGNATURE)
        tail = piece[1 - len(_ENTRY_SIGNATURE) :]
    return count


def _name_of(entry: ZipInfo) -> str:
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _open(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    if stat.S_ISLNK(entry.external_attr >> 16):
        cause = "This is a link. Put the file itself in the zip."
    elif entry.flag_bits & _ENCRYPTED:
        cause = "This file has a password. Zip it without one."
    elif entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks others without a bound
        cause = "Zip this file with the usual compression, which is called Deflate."
    else:
        return archive.open(entry)
    raise BadZip(cause, entry.filename)
