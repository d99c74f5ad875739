"""Exercise folders on disk."""

import os
from collections.abc import Iterator
from pathlib import Path

from grader.engine.building.paths import MAX_FOLDER_BYTES, checked_files, is_litter
from grader.engine.building.problems import BrokenExercise, Problem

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


def read_folder(path: Path) -> dict[str, bytes]:
    """An exercise's files, by their paths within it."""
    return checked_files(_contents(path))


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    for root, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        for file in sorted(Path(root, name) for name in files if not is_litter(name)):
            name = file.relative_to(path).as_posix()
            try:
                size = file.stat().st_size
                if file.is_file():
                    with file.open("rb") as stream:  # One byte past the limit is enough to be refused.
                        yield name, stream.read(min(size, MAX_FOLDER_BYTES + 1))
            except OSError as error:
                raise BrokenExercise(Problem(name, f"It cannot be read: {error.strerror}.")) from None
