"""Exercises in a zip."""

import io
import stat
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from grader.engine.building.folder import MANIFEST, marks_an_exercise
from grader.engine.building.origin import MAX_ORIGIN_BYTES, ORIGIN_FILE, Origin, parse_origin
from grader.engine.building.paths import (
    MAX_FOLDER_BYTES,
    MAX_PROVIDED_BYTES,
    checked_files,
    clean_path,
    is_blob,
    slug_from,
)
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.blobs import Content, Files, Spool
from grader.engine.model.zips import BadZip, Reader, zip_entries

# The largest exercise fits, even if nothing in it compresses.
MAX_ZIP_BYTES = MAX_FOLDER_BYTES + MAX_PROVIDED_BYTES + 2**20
MAX_UNPACKED_BYTES = 128 * 2**20  # beside the large provided files, which go to disk
MAX_EXERCISES = 100


def write_zip(slug: str, files: Mapping[str, Content]) -> bytes:
    write_zip_to(buffer := io.BytesIO(), slug, files)
    return buffer.getvalue()


def zip_on_disk(slug: str, files: Mapping[str, Content]) -> IO[bytes]:
    """A temporary file, which the caller closes."""
    write_zip_to(file := tempfile.TemporaryFile(), slug, files)  # noqa: SIM115
    file.seek(0)
    return file


def write_zip_to(file: IO[bytes], slug: str, files: Mapping[str, Content]) -> None:
    with ZipFile(file, "w") as archive:
        for name, data in sorted(files.items()):
            entry = ZipInfo(f"{slug}/{name}")
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            if isinstance(data, bytes):
                archive.writestr(entry, data, ZIP_DEFLATED)
                continue
            # The usual level takes five times as long, and many data sets are compressed already.
            sample = next(iter(data.pieces()))[: 2**16]
            shrinks = len(zlib.compress(sample, 1)) < 0.8 * len(sample)
            entry.compress_type = ZIP_DEFLATED if shrinks else ZIP_STORED
            entry._compresslevel = 1  # type: ignore[attr-defined]  # public only from Python 3.13
            with archive.open(entry, "w") as stream:
                for piece in data.checked_pieces():
                    stream.write(piece)


def read_zip(data: bytes | IO[bytes], name: str) -> dict[str, Files]:
    """Each exercise's files, by its folder's name. One that is in no folder takes `name`."""
    if (len(data) if isinstance(data, bytes) else data.seek(0, io.SEEK_END)) > MAX_ZIP_BYTES:
        raise _refusal(f"It is larger than {MAX_ZIP_BYTES // 2**20} MiB.")
    try:
        with zip_entries(data) as archive:
            return _unpack(archive, name)
    except BadZip as bad:
        raise BrokenExercise(Problem(bad.entry or "The zip", str(bad))) from None


def read_origins(data: bytes | IO[bytes], name: str) -> dict[str, Origin]:
    """By slug, of a zip that `read_zip` has taken. One that cannot be read counts as none."""
    origins = {}
    with suppress(BadZip), zip_entries(data) as archive:
        for entry, read in archive:
            path = PurePosixPath(entry.replace("\\", "/"))
            if path.name == ORIGIN_FILE and (origin := parse_origin(read(MAX_ORIGIN_BYTES))):
                origins[slug_from(path.parent.name or name)] = origin
    return origins


def _unpack(archive: list[tuple[str, Reader]], name: str) -> dict[str, Files]:
    exercises: dict[str, Files] = {}
    room, spool, spool_room = MAX_UNPACKED_BYTES, Spool(), MAX_PROVIDED_BYTES
    for folder, entries in _by_exercise(archive).items():
        if (slug := slug_from(folder.name or name)) in exercises:
            raise _refusal(f"Two of its exercises are named {slug}.")
        files: list[tuple[str, Content]] = []
        for path, read in entries:
            if is_blob(path, read.size):
                if (spool_room := spool_room - read.size) < 0:
                    raise _refusal(f"Its provided files take more than {MAX_PROVIDED_BYTES // 2**20} MiB.")
                files.append((path, spool.add(read.pieces())))
                continue
            content = read(room + 1)
            if (room := room - len(content)) < 0:
                raise _refusal(f"It unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB.")
            files.append((path, content))
        exercises[slug] = checked_files(files)
    return exercises


def _by_exercise(archive: list[tuple[str, Reader]]) -> dict[PurePosixPath, list[tuple[str, Reader]]]:
    """As on disk, the outermost folder with a manifest is the exercise. Files in none are left out."""
    # The folders above an exercise do not count towards its paths' length.
    entries = [(PurePosixPath(clean), read) for name, read in archive if (clean := clean_path(name, 512))]
    folders = {path.parent for path, _ in entries if marks_an_exercise(path.name)}
    found: dict[PurePosixPath, list[tuple[str, Reader]]] = {}
    for path, read in entries:
        if folder := next((parent for parent in reversed(path.parents) if parent in folders), None):
            found.setdefault(folder, []).append((str(path.relative_to(folder)), read))
    if not found:
        raise _refusal(f"There is no {MANIFEST} in it.")
    if len(found) > MAX_EXERCISES:
        raise _refusal(f"It holds more than {MAX_EXERCISES} exercises.")
    return dict(sorted(found.items()))


def _refusal(message: str) -> BrokenExercise:
    return BrokenExercise(Problem("The zip", message))
