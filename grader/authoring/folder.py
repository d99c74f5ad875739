"""Exercise folders on disk."""

import os
from pathlib import Path

from grader.authoring.problems import BrokenExercise, Problem

MANIFEST = "exercise.toml"
MAX_FILES = 500
MAX_FOLDER_BYTES = 64 * 2**20


def find_exercises(path: Path) -> list[Path]:
    """The folder itself if it is an exercise, or else the exercises below it."""
    found = []
    for root, folders, files in os.walk(path):
        if MANIFEST in map(str.lower, files) or "statement.md" in map(str.lower, files):
            found.append(Path(root))
            folders.clear()
        folders[:] = sorted(name for name in folders if not _is_litter(name))
    return found


def read_folder(path: Path) -> dict[str, bytes]:
    """An exercise's files, by their paths within it."""
    contents: dict[str, bytes] = {}
    room = MAX_FOLDER_BYTES
    for root, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for file in sorted(Path(root, name) for name in files if not _is_litter(name)):
            name = file.relative_to(path).as_posix()
            try:
                room -= file.stat().st_size
                if room < 0 or len(contents) == MAX_FILES:
                    limits = f"{MAX_FILES} files and {MAX_FOLDER_BYTES // 2**20} MiB"
                    raise BrokenExercise(Problem(name, f"An exercise may hold at most {limits}."))
                if file.is_file():
                    contents[name] = file.read_bytes()
            except OSError as error:
                raise BrokenExercise(Problem(name, f"It cannot be read: {error.strerror}.")) from None
    return contents


def _is_litter(name: str) -> bool:
    return (
        name.startswith(".")
        or name.endswith(("~", ".bak", ".orig"))
        or name in ("__pycache__", "__init__.py", "__MACOSX", "Thumbs.db")
    )
