"""The folder that holds the SQLite file: whether it can be used, and the lock that keeps a restore apart."""

import errno
import fcntl
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.engine.sandbox import libc
from grader.services.core.errors import CannotStart

_LEAST_FREE_BYTES = 2**20
_NOT_A_FOLDER = "it is not a folder, or lies within something that is not", "Move that aside"
_CAUSES_AND_FIXES = {
    errno.EEXIST: _NOT_A_FOLDER,
    errno.ENOTDIR: _NOT_A_FOLDER,
    errno.EACCES: ("this user may not write there", "Change its owner or permissions"),
    errno.EROFS: ("its file system is read-only", "Mount it for writing"),
    errno.ENOSPC: ("the disk is full", "Free some space"),
    errno.EDQUOT: ("this user's disk quota is used up", "Free some space"),
}


@contextmanager
def locked(folder: Path, *, alone: bool = False) -> Iterator[None]:
    """Sharers wait for one who is `alone`, who in turn gets BlockingIOError if there are any."""
    _create(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def check_writable(folder: Path, files: Iterable[Path] = ()) -> None:
    """SQLite opens what it cannot write without complaint, and fails later without naming the file."""
    with explaining_errors(folder):
        _create(folder)
        with tempfile.TemporaryFile(dir=folder) as probe:
            os.posix_fallocate(probe.fileno(), 0, _LEAST_FREE_BYTES)
    if closed := [file.name for file in files if _is_closed(file)]:
        cause = f"this user may not read and write {', '.join(closed)}"
        raise _unusable(folder, cause, "Change the owner or permissions")


@contextmanager
def explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause, fix = _CAUSES_AND_FIXES.get(error.errno or 0, (str(error.strerror), "Mend that"))
        raise _unusable(folder, cause, fix) from error


def _is_closed(file: Path) -> bool:
    """It is not opened, since closing it would release SQLite's locks on it."""
    try:
        # os.access does not say why it failed, and other processes create and delete these files.
        libc.call("access", bytes(file), os.R_OK | os.W_OK)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def _create(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _unusable(folder: Path, cause: str, fix: str) -> CannotStart:
    return CannotStart(
        f"Cannot use the data folder {folder}: {cause}. {fix}, or set GRADER_DATA_DIR to another folder."
    )
