"""Importing a roster. The file travels in the preview's form, so nothing is kept until it is applied."""

import base64
import re
from contextlib import suppress
from typing import cast

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Invalid
from grader.services.people.roster import importing, tables
from grader.services.people.roster.columns import LABELS, ColumnKind
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("roster", __name__)


@blueprint.get("/courses/<course>/people/import")
def upload_page(course: CourseAccess) -> str:
    course.require("people")
    return render_template("people/roster_upload.html", course=course, limits=tables)


def _preview(course: CourseAccess, columns: dict[int, ColumnKind | None]) -> str:
    course.require("people")
    file = _file()
    return render_template(
        "people/roster_preview.html",
        course=course,
        preview=importing.preview_roster(course, file, columns=columns),
        content=base64.urlsafe_b64encode(file).decode(),
        labels=LABELS,
    )


def _furthest_page(course: CourseAccess) -> str:
    for columns in _columns(), {}:
        with suppress(Invalid):
            return _preview(course, columns) if "content" in request.form else upload_page(course)
    return upload_page(course)


@blueprint.post("/courses/<course>/people/import", on_error=_furthest_page)
def preview_page(course: CourseAccess) -> str:
    return _preview(course, _columns())


@blueprint.post("/courses/<course>/people/import/apply", on_error=_furthest_page)
def apply(course: CourseAccess) -> ResponseReturnValue:
    done = importing.import_roster(
        course,
        _file(),
        fingerprint=request.form.get("fingerprint", ""),
        columns=_columns(),
        remove_absent="remove_absent" in request.form,
    )
    flash(
        f"Imported the roster: {done.added} new, {done.changed} changed, {done.removed} removed, "
        f"{done.skipped} skipped."
    )
    return redirect_to("pages.people.people_page")


def _file() -> bytes:
    if upload := request.files.get("file"):
        return upload.stream.read()
    try:
        return base64.urlsafe_b64decode(request.form.get("content", ""))
    except ValueError:
        return b""


def _columns() -> dict[int, ColumnKind | None]:
    return {
        int(number[1]): cast(ColumnKind, meaning) or None
        for name, meaning in request.form.items()
        if (number := re.fullmatch(r"column-([0-9]{1,4})", name))
    }
