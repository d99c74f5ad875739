"""The editor's form, as a view on an exercise's files. A file whose text is unchanged keeps its bytes."""

import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from grader.engine.building.files import CHECKER, LESSON, MISTAKES, SOLUTION, STARTER, STATEMENT
from grader.engine.building.folder import MANIFEST
from grader.engine.building.paths import PROVIDED, checked_files, clean_path
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.building.toml_form import (
    ManifestFields,
    NeedsRawEditing,
    as_in_a_box,
    read_hints,
    read_manifest,
    write_hints,
    write_manifest,
)
from grader.engine.building.toml_size import toml_excess
from grader.engine.model.blobs import Content, Files
from grader.engine.model.rendering import shorten
from grader.engine.model.source import decode_text, encode_text
from grader.engine.model.tidying import tidy

TEXTS = (STATEMENT, STARTER, SOLUTION, CHECKER, MANIFEST, LESSON)
MAX_EDITED_BYTES = 2**20
_Fields = TypeVar("_Fields")


@dataclass(frozen=True)
class MistakeRow:
    name: str
    source: str


@dataclass(frozen=True)
class Form:
    texts: dict[str, str]  # by TEXTS. A TOML file is here when it is edited raw, and else in the next two.
    manifest: ManifestFields | None
    hints: list[str] | None
    mistakes: list[MistakeRow]
    removed: list[str] = field(default_factory=list)  # of `other_files`


def fits_in_a_form(files: Files) -> bool:
    return sum(len(data) for name, data in files.items() if _is_edited(name)) <= MAX_EDITED_BYTES


def other_files(files: Files) -> list[str]:
    return sorted(name for name in files if not _is_edited(name))


def read_form(files: Files, raw: bool = False) -> Form:
    texts = {name: text_of(files, name) for name in TEXTS}
    manifest = hints = None
    if not raw:
        with suppress(NeedsRawEditing):
            manifest = read_manifest(texts[MANIFEST])
            del texts[MANIFEST]
        with suppress(NeedsRawEditing):
            hints = read_hints(texts[LESSON])
            del texts[LESSON]
    mistakes = [MistakeRow(_stem(name), text_of(files, name)) for name in sorted(files) if _is_mistake(name)]
    return Form(texts, manifest, hints, mistakes)


def apply_form(
    files: Files, form: Form, uploads: list[tuple[str, bytes]], provided: Sequence[tuple[str, Content]] = ()
) -> Files:
    """`uploads` go in data/ and `provided` in provided/, in place of any file with the same name."""
    texts = dict(form.texts)
    if form.manifest is not None:
        texts[MANIFEST] = _rewritten(text_of(files, MANIFEST), form.manifest, write_manifest)
    if form.hints is not None:
        texts[LESSON] = _rewritten(text_of(files, LESSON), form.hints, write_hints)
    written: list[tuple[str, Content]] = [
        file for name, text in texts.items() for file in _with_text(files, name, text)
    ]
    written += _mistake_files(files, form.mistakes)
    written += [(_path(f"data/{name}"), data) for name, data in uploads]
    written += [(_path(PROVIDED + name), data) for name, data in provided]
    gone = {name.lower() for name in (*texts, *form.removed, *(name for name, _ in written))}
    kept = [
        (name, data) for name, data in files.items() if name.lower() not in gone and not _is_mistake(name)
    ]
    return checked_files([*kept, *written])


def text_of(files: Files, name: str) -> str:
    return as_in_a_box(decode_text(bytes(files.get(_as_saved(files, name), b""))))


def title_of(files: Files) -> str | None:
    """Of files that may not be sound."""
    if not fits_in_a_form(files) or toml_excess(text := tidy(text_of(files, MANIFEST))):
        return None
    try:
        title = tomllib.loads(text).get("title")
    except (ValueError, RecursionError):
        return None
    return shorten(title.strip(), 200) if isinstance(title, str) else None


def _rewritten(text: str, fields: _Fields, write: Callable[[str, _Fields], str]) -> str:
    try:
        return write(text, fields)
    except NeedsRawEditing:  # Another editor has left it so, and this form is to replace their work.
        return write("", fields)


def _with_text(files: Files, name: str, text: str) -> list[tuple[str, bytes]]:
    """To empty a file's box is to delete the file."""
    saved = _as_saved(files, name)
    if saved in files and text == text_of(files, name):
        return [(saved, bytes(files[saved]))]
    return [(saved, encode_text(text))] if text.strip() else []


def _mistake_files(files: Files, rows: list[MistakeRow]) -> list[tuple[str, bytes]]:
    names = {row.name for row in rows}
    spare_names = (name for number in range(1, len(rows) + 2) if (name := f"mistake-{number}") not in names)
    written = []
    for row in rows:
        name = row.name or next(spare_names)
        written += _with_text(files, _path(f"{MISTAKES}{name}.py"), row.source)
    return written


def _path(name: str) -> str:
    if not (path := clean_path(name)):
        raise BrokenExercise(Problem(name, "Hidden files and backups are ignored. Give it another name."))
    return path


def _as_saved(files: Files, name: str) -> str:
    return next((saved for saved in files if saved.lower() == name.lower()), name)


def _is_edited(name: str) -> bool:
    return name.lower() in TEXTS or _is_mistake(name)


def _is_mistake(name: str) -> bool:
    return name.lower().startswith(MISTAKES) and name.lower().endswith(".py")


def _stem(mistake: str) -> str:
    return mistake[len(MISTAKES) : -len(".py")]
