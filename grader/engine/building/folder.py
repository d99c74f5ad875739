"""Exercise folders on disk."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grader.engine.building.paths import (
    MAX_FOLDER_BYTES,
    MAX_PROVIDED_BYTES,
    TOO_MUCH,
    checked_files,
    is_blob,
    is_litter,
    is_provided,
)
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.blobs import PIECE_BYTES, Blob, Content, Files

MANIFEST = "exercise.toml"


def marks_an_exercise(file_name: str) -> bool:
    return file_name.lower() in (MANIFEST, "statement.md")


def find_exercises(path: Path) -> list[Path]:
    """The folder itself if it is an exercise, or else the exercises below it."""
    found = []
    for root, folders, files in os.walk(path):
        if any(map(marks_an_exercise, files)):
            found.append(Path(root))
            folders.clear()
        folders[:] = sorted(name for name in folders if not is_litter(name))
    return found


def read_folder(path: Path) -> Files:
    """An exercise's files, by their paths within it."""
    return checked_files(_contents(path))


def _contents(path: Path) -> Iterator[tuple[str, Content]]:
    for root, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        for file in sorted(Path(root, name) for name in files if not is_litter(name)):
            name = file.relative_to(path).as_posix()
            try:
                size = file.stat().st_size
                if size > (MAX_PROVIDED_BYTES if is_provided(name) else MAX_FOLDER_BYTES):
                    raise BrokenExercise(Problem(name, TOO_MUCH))
                if file.is_file():
                    yield (
                        name,
                        Blob.reading(partial(_pieces, file)) if is_blob(name, size) else file.read_bytes(),
                    )
            except OSError as error:
                raise BrokenExercise(Problem(name, f"It cannot be read: {error.strerror}.")) from None


def _pieces(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, PIECE_BYTES), b"")
