"""Exercises in a zip."""

import io
import stat
from contextlib import suppress
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.engine.building.folder import MANIFEST, marks_an_exercise
from grader.engine.building.origin import MAX_ORIGIN_BYTES, ORIGIN_FILE, Origin, parse_origin
from grader.engine.building.paths import MAX_FOLDER_BYTES, checked_files, clean_path, slug_from
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.blobs import Files
from grader.engine.model.zips import BadZip, Reader, zip_entries

# The largest exercise fits, even if nothing in it compresses.
MAX_ZIP_BYTES = MAX_FOLDER_BYTES + 2**20
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_EXERCISES = 100


def write_zip(slug: str, files: Files) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = ZipInfo(f"{slug}/{name}")
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, bytes(data), ZIP_DEFLATED)
    return buffer.getvalue()


def read_zip(data: bytes, name: str) -> dict[str, Files]:
    """Each exercise's files, by its folder's name. One that is in no folder takes `name`."""
    if len(data) > MAX_ZIP_BYTES:
        raise _refusal(f"It is larger than {MAX_ZIP_BYTES // 2**20} MiB.")
    try:
        with zip_entries(data) as archive:
            return _unpack(archive, name)
    except BadZip as bad:
        raise BrokenExercise(Problem(bad.entry or "The zip", str(bad))) from None


def read_origins(data: bytes, name: str) -> dict[str, Origin]:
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
    room = MAX_UNPACKED_BYTES
    for folder, entries in _by_exercise(archive).items():
        if (slug := slug_from(folder.name or name)) in exercises:
            raise _refusal(f"Two of its exercises are named {slug}.")
        files = []
        for path, read in entries:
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
