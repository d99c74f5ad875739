"""How two sets of an exercise's files differ."""

from grader.engine.building.toml_form import as_in_a_box
from grader.engine.model.blobs import Blob, Content, Files
from grader.engine.model.source import decode_text
from grader.services.core.revisions import Difference
from grader.services.core.text import digest

MAX_SHOWN_BYTES = 2 * 2**20
MAX_SHOWN_FILES = 50


def compare_files(theirs: Files, yours: Files) -> list[Difference]:
    """A file that is binary, or past the limits, is described and not shown. Data files come last."""
    names = [name for name in {**theirs, **yours} if theirs.get(name) != yours.get(name)]
    differences, room = [], MAX_SHOWN_BYTES
    for place, name in enumerate(sorted(names, key=lambda name: (name.lower().startswith("data/"), name))):
        sides = theirs.get(name), yours.get(name)
        size = sum(len(side or b"") for side in sides)
        is_shown = place < MAX_SHOWN_FILES and size <= room and all(_is_text(side or b"") for side in sides)
        room -= size if is_shown else 0
        differences.append(Difference(name, *(_in_words(side, is_shown) for side in sides)))
    return differences


def files_digest(files: Files) -> str:
    return digest(*(part for name in sorted(files) for part in (name, _identity(files[name]))))


def _identity(data: Content) -> bytes:
    return data.digest if isinstance(data, Blob) else data


def _is_text(data: Content) -> bool:
    return isinstance(data, bytes) and "\0" not in decode_text(data)


def _in_words(data: Content | None, is_shown: bool) -> str | None:
    if data is None:
        return None
    if not is_shown or isinstance(data, Blob):
        return f"A file of {len(data):,} bytes, with the checksum {digest(_identity(data))[:8]}"
    return as_in_a_box(decode_text(data)).removesuffix("\n") + "\n"
