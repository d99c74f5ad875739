"""A course's exercises, for their authors: the list, new ones, zips and deletion."""

from io import BytesIO
from pathlib import PureWindowsPath

from flask import Blueprint, flash, g, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Unauthorized

from grader.engine.building.archive import MAX_ZIP_BYTES, write_zip
from grader.engine.building.paths import slug_from
from grader.engine.building.problems import BrokenExercise
from grader.engine.sandbox.faults import SandboxFault
from grader.handlers import HttpError, context
from grader.services.access.course_access import get_course
from grader.services.authoring import editing
from grader.services.authoring.publishing import ImportedExercise, import_zip
from grader.services.core.errors import Invalid
from grader.web.authoring.editor_fields import make_room
from grader.web.shared.errors import error_page, on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("authoring", __name__, url_prefix="/courses/<course>/authoring")
blueprint.url_value_preprocessor(make_room)


@blueprint.errorhandler(BrokenExercise)
def refuse_files(broken: BrokenExercise) -> ResponseReturnValue:
    return error_page(HttpError(422, str(broken)))


@blueprint.errorhandler(SandboxFault)
def cannot_build(fault: SandboxFault) -> ResponseReturnValue:
    return error_page(HttpError(503, f"This server cannot check exercises just now. {fault}"))


@blueprint.get("")
def list_page(course: str, imported: list[ImportedExercise] | None = None) -> str:
    where = context(), user(), course
    return render_template(
        "authoring/exercises.html",
        course=get_course(*where),
        exercises=editing.list_authored(*where),
        sources=editing.copy_sources(*where),
        imported=imported,
        most_bytes=MAX_ZIP_BYTES,
    )


def _list_again(course: str) -> str:
    if "user" not in g:  # It was refused before we could tell who this is.
        raise Unauthorized
    return list_page(course)


@blueprint.post("")
@on_error(_list_again)
def create(course: str) -> ResponseReturnValue:
    source, _, original = request.form.get("copy_of", "").partition("/")
    slug = slug_from(request.form.get("slug", "")) or original
    editing.create_draft(context(), user(), course, slug, (source, original) if source else None)
    return _to_editor(course, slug)


@blueprint.post("/_upload")  # No slug starts with _.
@on_error(_list_again)
def upload(course: str) -> ResponseReturnValue:
    get_course(context(), user(), course, needs="author")
    if not (file := request.files.get("zip")):
        raise Invalid("zip", "Choose a zip file.")
    name = PureWindowsPath(file.filename or "").stem
    ticks = {tick: tick in request.form for tick in ("publish", "replace_drafts")}
    return list_page(course, import_zip(context(), user(), course, file.read(), name, **ticks))


@blueprint.get("/<slug>/zip")
def download(course: str, slug: str) -> ResponseReturnValue:
    files = editing.get_draft(context(), user(), course, slug).files
    return send_file(BytesIO(write_zip(slug, files)), as_attachment=True, download_name=f"{slug}.zip")


@blueprint.post("/<slug>/discard")
def discard(course: str, slug: str) -> ResponseReturnValue:
    editing.discard_draft(context(), user(), course, slug, request.form.get("revision", -1, type=int))
    flash("The draft is discarded.")
    return _to_editor(course, slug)


@blueprint.post("/<slug>/delete")
def delete(course: str, slug: str) -> ResponseReturnValue:
    editing.delete_exercise(context(), user(), course, slug)
    flash(f"{slug} is deleted.")
    return redirect(url_for(".list_page", course=course), 303)


def _to_editor(course: str, slug: str) -> ResponseReturnValue:
    return redirect(url_for("pages.editor.editor_page", course=course, slug=slug), 303)
