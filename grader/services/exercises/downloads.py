"""What students download: an exercise's provided files, one at a time or with the starter."""

import io
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from grader.engine.building import provided
from grader.engine.building.archive import write_zip_to
from grader.engine.hand_in.files import DEFAULT_FILE, NOTEBOOK, SCRIPT, module_name, without_extension
from grader.engine.model.blobs import Blob, Files
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.source import encode_text
from grader.engine.sandbox import folders
from grader.services.core.errors import NotFound
from grader.services.exercises.exercises import ExerciseAccess


@dataclass(frozen=True)
class Download:
    name: str
    file: IO[bytes]  # The caller closes it.
    digest: str  # differs whenever its content does
    picture_type: str | None = None  # its media type, if a page may show it


@dataclass(frozen=True)
class StarterFile:
    """What `get_starter` gives."""

    name: str
    size: int  # before it is zipped


def starter_file(slug: str, built: BuiltExercise) -> StarterFile:
    files = _starter_files(built)
    name, *others = files
    if others or "/" in name:
        name = f"{slug}.zip"
    elif name.endswith(NOTEBOOK) and not built.files:
        name = slug + NOTEBOOK
    return StarterFile(name, sum(map(len, files.values())))


def get_starter(exercise: ExerciseAccess) -> Download:
    """A zip of the starter and the provided files, or the one file where that is all."""
    slug, files = exercise.slug, _starter_files(exercise.built)
    name, digest = starter_file(slug, exercise.built).name, folders.digest_of(files)
    file: IO[bytes]
    if not name.endswith(".zip"):
        file = io.BytesIO(bytes(*files.values()))
    elif any(isinstance(content, Blob) for content in files.values()):  # It is zipped once for the class.
        size = sum(map(len, files.values()))
        file = folders.open_cached(f"{digest}-{slug}", size, lambda into: write_zip_to(into, slug, files))
    else:
        write_zip_to(file := io.BytesIO(), slug, files)
    return Download(name, file, digest)


def get_provided(exercise: ExerciseAccess, path: str) -> Download:
    return download_from(exercise.built.provided, path)


def download_from(files: Files, path: str) -> Download:
    if not (found := provided.find(path, files)):
        raise NotFound("This exercise provides no such file.")
    content = files[found]
    file = folders.open_blob(content) if isinstance(content, Blob) else io.BytesIO(content)
    digest = folders.digest_of({found: content})
    return Download(PurePosixPath(found).name, file, digest, provided.picture_type(found))


def _starter_files(built: BuiltExercise) -> Files:
    """A file that students hand in is empty if it has no starter."""
    wanted = built.files or (DEFAULT_FILE,)
    files = built.starter_files or {without_extension(wanted[0]) + SCRIPT: encode_text(built.starter)}
    begun = set(map(module_name, files))
    empty = {without_extension(name) + SCRIPT: b"" for name in wanted if module_name(name) not in begun}
    return {**files, **empty, **built.provided}
