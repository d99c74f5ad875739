"""Exercises in a zip. It is read in memory, and nothing in it is ever written to disk by its name."""

import io
import stat
import zlib
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from grader.engine.building.folder import MANIFEST, marks_an_exercise
from grader.engine.building.origin import MAX_ORIGIN_BYTES, ORIGIN_FILE, Origin, parse_origin
from grader.engine.building.paths import MAX_FOLDER_BYTES, checked_files, clean_path, slug_from
from grader.engine.building.problems import BrokenExercise, Problem

# The largest exercise fits, even if nothing in it compresses.
MAX_ZIP_BYTES = MAX_FOLDER_BYTES + 2**20
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_ENTRIES = 20_000
MAX_EXERCISES = 100
_ENTRY_SIGNATURE = b"PK\x01\x02"
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_ENCRYPTED, _UTF_8 = 0x1, 0x800


def write_zip(slug: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = ZipInfo(f"{slug}/{name}")
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return buffer.getvalue()


def read_zip(data: bytes, name: str) -> dict[str, dict[str, bytes]]:
    """Each exercise's files, by its folder's name. One that is in no folder takes `name`."""
    if len(data) > MAX_ZIP_BYTES:
        raise _refusal(f"It is larger than {MAX_ZIP_BYTES // 2**20} MiB.")
    # Counted before zipfile makes an object of each.
    if data.count(_ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise _refusal(f"It holds more than {MAX_ENTRIES:,} files.")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return _unpack(archive, name)
    except _DAMAGE:
        raise _refusal("It is not a zip file, or it is damaged.") from None


def read_origins(data: bytes, name: str) -> dict[str, Origin]:
    """By slug, of a zip that `read_zip` has taken. One that cannot be read counts as none."""
    origins = {}
    with ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            if (path := PurePosixPath(entry.filename.replace("\\", "/"))).name == ORIGIN_FILE:
                with suppress(BrokenExercise, *_DAMAGE), _opened(archive, entry) as stream:
                    if origin := parse_origin(stream.read(MAX_ORIGIN_BYTES)):
                        origins[slug_from(path.parent.name or name)] = origin
    return origins


def _unpack(archive: ZipFile, name: str) -> dict[str, dict[str, bytes]]:
    exercises: dict[str, dict[str, bytes]] = {}
    room = MAX_UNPACKED_BYTES
    for folder, entries in _by_exercise(archive).items():
        if (slug := slug_from(folder.name or name)) in exercises:
            raise _refusal(f"Two of its exercises are named {slug}.")
        files = []
        for path, entry in entries:
            with _opened(archive, entry) as stream:
                content = stream.read(room + 1)  # The size that an entry declares may be a lie.
            if (room := room - len(content)) < 0:
                raise _refusal(f"It unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB.")
            files.append((path, content))
        exercises[slug] = checked_files(files)
    return exercises


def _by_exercise(archive: ZipFile) -> dict[PurePosixPath, list[tuple[str, ZipInfo]]]:
    """As on disk, the outermost folder with a manifest is the exercise. Files in none are left out."""
    entries = [(path, entry) for entry in archive.infolist() if (path := _path_of(entry))]
    folders = {path.parent for path, _ in entries if marks_an_exercise(path.name)}
    found: dict[PurePosixPath, list[tuple[str, ZipInfo]]] = {}
    for path, entry in entries:
        if folder := next((parent for parent in reversed(path.parents) if parent in folders), None):
            found.setdefault(folder, []).append((str(path.relative_to(folder)), entry))
    if not found:
        raise _refusal(f"There is no {MANIFEST} in it.")
    if len(found) > MAX_EXERCISES:
        raise _refusal(f"It holds more than {MAX_EXERCISES} exercises.")
    return dict(sorted(found.items()))


def _path_of(entry: ZipInfo) -> PurePosixPath | None:
    name = entry.filename
    if name.endswith(("/", "\\")):
        return None
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    # The folders above an exercise do not count towards its paths' length.
    path = clean_path(name, max_bytes=512)
    return PurePosixPath(path) if path else None


def _opened(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    if stat.S_ISLNK(entry.external_attr >> 16):
        cause = "This is a link. Put the file itself in the zip."
    elif entry.flag_bits & _ENCRYPTED:
        cause = "This file has a password. Zip it without one."
    elif entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks others without a bound
        cause = "Zip this file with the usual compression, which is called Deflate."
    else:
        return archive.open(entry)
    raise BrokenExercise(Problem(entry.filename, cause))


def _refusal(message: str) -> BrokenExercise:
    return BrokenExercise(Problem("The zip", message))
