"""Makes a hand-in of what a student sends: files, a folder or a zip."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.engine.hand_in.choosing import choose
from grader.engine.hand_in.files import MAX_UPLOAD_BYTES, BadHandIn, HandIn, is_code
from grader.engine.hand_in.listing import Listing
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.rendering import printable, shorten
from grader.engine.model.zips import BadZip, zip_entries

MAX_CODE_FILES = 1000
TOO_MUCH = (
    f"A hand-in may take {MAX_UPLOAD_BYTES // 2**20} MiB. Leave out data sets, and clear large outputs."
)
_WHAT_TO_SEND = "Send a .py file, a notebook (.ipynb), or a zip that holds them."
_ZIP_START = (b"PK\x03\x04", b"PK\x05\x06")
_NOT_THE_STUDENTS = ("__macosx", "__pycache__", "site-packages", "node_modules")
_NOT_CODE = re.compile(r"\.(pdf|docx?|odt|pages|png|jpe?g|gif|heic|html?|csv|xlsx?|rar|7z|t?gz|pyc)$", re.I)

Upload = tuple[str, bytes]  # a file's path, as the sender gives it, and its content


def receive(uploads: Iterable[Upload], exercise: BuiltExercise) -> HandIn:
    """Only the files that will be graded. Raises BadHandIn unless they can be read."""
    hand_in, _ = choose(code_files(uploads), exercise)
    Listing.of(hand_in)
    return hand_in


def code_files(uploads: Iterable[Upload]) -> dict[str, bytes]:
    """The scripts and notebooks among them, by path. A single file may have any name."""
    sent = _within_limits(uploads)
    if len(sent) == 1 and not _is_zip(*sent[0]):
        name, data = sent[0]
        if _NOT_CODE.search(name):
            raise BadHandIn(f"{shorten(name, 80)} is not code. {_WHAT_TO_SEND}")
        return {printable(name): data}
    found = _within_limits(each for upload in sent for each in _code_in(*upload))
    if len(files := dict(found)) < len(set(found)):
        raise BadHandIn("Two of these files have the same name. Send only one of them.")
    if not files:
        raise BadHandIn(f"There is no code in this. {_WHAT_TO_SEND}")
    return files


def uploads_at(path: Path) -> Iterator[Upload]:
    """A file, or the code in a folder."""
    if not path.is_dir():
        yield path.name, _read(path)
        return
    for root, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for file in (Path(root, name) for name in sorted(files) if is_code(name) and not _is_litter(name)):
            if file.is_file():
                yield file.relative_to(path).as_posix(), _read(file)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:  # One byte past the limit is enough to be refused.
        return file.read(min(path.stat().st_size or MAX_UPLOAD_BYTES, MAX_UPLOAD_BYTES) + 1)


def _within_limits(uploads: Iterable[Upload]) -> list[Upload]:
    kept, room = [], MAX_UPLOAD_BYTES
    for name, data in uploads:
        kept.append((name, data))
        if (room := room - len(data)) < 0:
            raise BadHandIn(TOO_MUCH)
        if len(kept) > MAX_CODE_FILES:
            raise BadHandIn(f"A hand-in may hold {MAX_CODE_FILES:,} files. Send only your own code.")
    return kept


def _is_zip(name: str, data: bytes) -> bool:
    return data.startswith(_ZIP_START) or name.lower().endswith(".zip")


def _code_in(name: str, data: bytes) -> Iterator[Upload]:
    if not _is_zip(name, data) or _NOT_CODE.search(name):
        if path := _code_path(name):
            yield path, data
        return
    try:
        with zip_entries(data) as entries:
            for entry, read in entries:
                if path := _code_path(entry):
                    yield path, read(MAX_UPLOAD_BYTES + 1)
    except BadZip as bad:
        raise BadHandIn(f"{shorten(bad.entry or name, 80)}: {bad}") from None


def _code_path(name: str) -> str | None:
    """Nothing is ever written under this path, so a part that leads outside is just left out."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    if not is_code(name) or len(name) > 500 or any(map(_is_litter, parts)):
        return None
    return printable("/".join(parts))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _NOT_THE_STUDENTS
