"""A hand-in as a form sends it.

One plain file is the box `source`. Anything else is a box `code` for each script and each code cell, and the
field `layout`, which says whose they are. Uploads are `file`, and a written answer is `answer:` and its part.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated

from flask import request, session
from pydantic import Field, TypeAdapter, ValidationError

from grader.engine.hand_in.answers import clean_answer
from grader.engine.hand_in.files import DEFAULT_FILE, MAX_UPLOAD_BYTES, NOTEBOOK, Answer, HandIn
from grader.engine.hand_in.notebooks import MAX_CELLS
from grader.engine.hand_in.outlines import Outline, put_together
from grader.engine.hand_in.receiving import MAX_CODE_FILES, Upload
from grader.handlers import MAX_REQUEST_BYTES
from grader.services.core.errors import Invalid
from grader.web.shared import lms_sign_ins

ANSWER = "answer:"
_MAX_BOXES = 10 * MAX_CELLS
# For each file: its path, the digest of a notebook's rest, and `c` for each code cell or `-` for another.
_File = tuple[
    Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=600)],
    Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")],
    Annotated[str, Field(pattern=r"^[c-]*$", max_length=MAX_CELLS)],
]
_LAYOUT: TypeAdapter[list[_File]] = TypeAdapter(
    Annotated[list[_File], Field(min_length=1, max_length=MAX_CODE_FILES)]
)


def make_room(*_: object) -> None:
    """Register it as a URL preprocessor: those run before the check of the CSRF token reads the form."""
    request.max_form_parts = _MAX_BOXES
    if "token" in session or lms_sign_ins.held():  # A stranger gets no room for files.
        request.max_content_length = MAX_UPLOAD_BYTES + MAX_REQUEST_BYTES


def layout_of(files: Iterable[Outline]) -> str:
    return json.dumps([[f.path, f.rest, "".join("-" if t is None else "c" for t in f.texts)] for f in files])


def typed() -> list[Outline] | None:
    """What is in the boxes, if the form has any."""
    if not request.form.keys() & {"source", "layout"} and answers():  # The exercise takes no code.
        return [Outline(DEFAULT_FILE, ("",))]
    if "source" in request.form or "layout" not in request.form:
        return [Outline(DEFAULT_FILE, (text,)) for text in _boxes("source")[:1]] or None
    try:
        layout = _LAYOUT.validate_json(request.form["layout"])
    except ValidationError:
        layout = []
    texts, kinds = _boxes("code"), "".join(cells for _, _, cells in layout)
    is_sound = all(
        rest if path.endswith(NOTEBOOK) else (rest, cells) == ("", "c") for path, rest, cells in layout
    )
    if not (layout and is_sound and kinds.count("c") == len(texts) and len(kinds) <= _MAX_BOXES):
        raise Invalid("source", "The form came without some of its code.")
    each = iter(texts)
    return [
        Outline(path, tuple(next(each) if kind == "c" else None for kind in cells), rest)
        for path, rest, cells in layout
    ]


def answers() -> dict[str, Answer]:
    names = (name for name in request.form if name.startswith(ANSWER))
    return {name.removeprefix(ANSWER): Answer(clean_answer(request.form[name])) for name in names}


def work_of(code: Iterable[Outline], rests: Mapping[str, bytes] | None = None) -> HandIn:
    """That code, with the form's answers."""
    return HandIn(put_together(code, rests).files, answers())


def uploads() -> list[Upload]:
    files = [file for file in request.files.getlist("file") if file]
    for file in files:
        file.stream.seek(0)
    return [(file.filename or "", file.stream.read()) for file in files]


def _boxes(name: str) -> list[str]:
    # A box holds LF, which browsers send as CRLF.
    return [text.replace("\r\n", "\n") for text in request.form.getlist(name)]
