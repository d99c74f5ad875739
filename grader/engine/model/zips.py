"""Reads a zip in memory. Nothing in it is ever written to disk by its name."""

import io
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

MAX_ENTRIES = 20_000
_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED, _UTF_8 = 0x1, 0x800

# Gives at most that many bytes, since the size that an entry declares may be a lie.
Reader = Callable[[int], bytes]


class BadZip(Exception):
    def __init__(self, cause: str, entry: str | None = None) -> None:
        super().__init__(cause)
        self.entry = entry


@contextmanager
def zip_entries(data: bytes) -> Iterator[list[tuple[str, Reader]]]:
    """Its files, each with its name as the zip gives it."""
    # Counted before zipfile makes an object of each.
    if data.count(_ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise BadZip(f"It holds more than {MAX_ENTRIES:,} files.")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            files = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
            yield [(_name_of(entry), partial(_read, archive, entry)) for entry in files]
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
        raise BadZip("It is not a zip file, or it is damaged.") from None


def _name_of(entry: ZipInfo) -> str:
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _read(archive: ZipFile, entry: ZipInfo, most: int) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        cause = "This is a link. Put the file itself in the zip."
    elif entry.flag_bits & _ENCRYPTED:
        cause = "This file has a password. Zip it without one."
    elif entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks others without a bound
        cause = "Zip this file with the usual compression, which is called Deflate."
    else:
        with archive.open(entry) as stream:
            return stream.read(most)
    raise BadZip(cause, entry.filename)
