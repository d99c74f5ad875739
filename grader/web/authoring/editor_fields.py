"""Reading the editor's form, which _editor_fields.html draws."""

from functools import partial
from itertools import count, takewhile

from flask import request, session
from pydantic import TypeAdapter
from werkzeug.exceptions import BadRequest

from grader.engine.building.files import LESSON
from grader.engine.building.folder import MANIFEST
from grader.engine.building.form import TEXTS, Form, MistakeRow
from grader.engine.building.paths import MAX_FILES, TOO_MUCH
from grader.engine.building.toml_form import (
    CASE_KEYS,
    MAX_ROWS,
    SETTINGS,
    CaseRow,
    ManifestFields,
    as_in_a_box,
)
from grader.engine.model.blobs import PIECE_BYTES, Content, Spool
from grader.handlers import MAX_UPLOAD_BYTES
from grader.services.authoring.editing import PracticeTick
from grader.services.core.errors import TooLarge
from grader.services.core.json_text import parse_json
from grader.web.shared import lms_sign_ins

_MAX_PARTS = (MAX_ROWS + 1) * (len(CASE_KEYS) + 2) + 3 * MAX_FILES
_CASE = TypeAdapter(dict[str, str])


def make_room(*_: object) -> None:
    """Register it as a URL preprocessor: those run before the check of the CSRF token reads the form."""
    request.max_form_parts = _MAX_PARTS
    if "token" in session or lms_sign_ins.held():  # A stranger gets no room for files.
        request.max_content_length = MAX_UPLOAD_BYTES
        if (request.content_length or 0) > request.max_content_length:
            raise TooLarge("files", f"That is too large to upload. {TOO_MUCH} Go back, and choose less.")


def typed_form() -> Form:
    if not all(name in request.form for name in TEXTS if name not in (MANIFEST, LESSON)):
        raise BadRequest("The form came without its fields.")
    rows = max(map(len, request.form.listvalues()))
    if rows > MAX_ROWS + 1 or f"case-{MAX_ROWS + 2}-name" in request.form:
        raise BadRequest("The form has more rows than the editor draws.")
    texts = {name: _typed(name) for name in TEXTS if name in request.form}
    mistakes = zip(_all("mistake-name"), _all("mistake-source"), strict=False)
    return Form(
        texts,
        None if MANIFEST in texts else ManifestFields({name: _typed(name) for name in SETTINGS}, _cases()),
        None if LESSON in texts else _all("hint"),
        [MistakeRow(name.strip().removesuffix(".py"), source) for name, source in mistakes if name or source],
        request.form.getlist("removed"),
    )


def uploads() -> list[tuple[str, bytes]]:
    return [(file.filename, file.read()) for file in request.files.getlist("data") if file.filename]


def provided_uploads() -> list[tuple[str, Content]]:
    spool, files = Spool(), request.files.getlist("provided")
    return [
        (file.filename, spool.add(iter(partial(file.read, PIECE_BYTES), b"")))
        for file in files
        if file.filename
    ]


def practice_tick() -> PracticeTick | None:
    """None if the form had none."""
    if "practice_shown" not in request.form:
        return None
    return PracticeTick(request.form["practice_shown"] == "yes", "practice" in request.form)


def _cases() -> list[CaseRow]:
    numbers = takewhile(lambda number: f"case-{number}-name" in request.form, count(1))
    rows = [
        CaseRow(
            {key: _typed(f"case-{number}-{key}") for key in CASE_KEYS},
            _typed(f"case-{number}-origin"),
            f"case-{number}-remove" in request.form,
        )
        for number in numbers
    ]
    try:
        offered = [
            _CASE.validate_python(parse_json(case.encode(), len(CASE_KEYS)))
            for case in request.form.getlist("add_case")
        ]
    except ValueError:
        raise BadRequest("That is not a case that the check offered.") from None
    return rows + [CaseRow({key: case.get(key, "") for key in CASE_KEYS}) for case in offered]


def _typed(name: str) -> str:
    return as_in_a_box(request.form.get(name, ""))


def _all(name: str) -> list[str]:
    return list(map(as_in_a_box, request.form.getlist(name)))
