"""A course's exercises, for their authors: the list, new ones, zips and deletion."""

from io import BytesIO
from pathlib import PureWindowsPath

from flask import render_template, request, send_file
from flask.typing import ResponseReturnValue

from grader.engine.building.archive import MAX_ZIP_BYTES, write_zip
from grader.engine.building.paths import slug_from
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing
from grader.services.authoring.publishing import ImportedExercise, import_zip
from grader.services.core.errors import Invalid
from grader.services.exercises.proofs import list_holds
from grader.web.authoring.editor_fields import make_room
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("authoring", __name__, url_prefix="/courses/<course>/authoring")
blueprint.url_value_preprocessor(make_room)


@blueprint.get("")
def list_page(course: CourseAccess, imported: list[ImportedExercise] | None = None) -> str:
    return render_template(
        "authoring/exercises.html",
        course=course,
        exercises=editing.list_authored(course),
        holds=list_holds(course),
        sources=editing.copy_sources(course),
        imported=imported,
        most_bytes=MAX_ZIP_BYTES,
    )


@blueprint.post("", on_error=list_page)
def create(course: CourseAccess) -> ResponseReturnValue:
    source, _, original = request.form.get("copy_of", "").partition("/")
    slug = slug_from(request.form.get("slug", "")) or original
    editing.create_draft(course, slug, (source, original) if source else None)
    return redirect_to("pages.editor.editor_page", slug=slug)


@blueprint.post("/_upload", on_error=list_page)  # No slug starts with _.
def upload(course: CourseAccess) -> ResponseReturnValue:
    course.require("author")
    if not (file := request.files.get("zip")):
        raise Invalid("zip", "Choose a zip file.")
    name = PureWindowsPath(file.filename or "").stem
    ticks = {tick: tick in request.form for tick in ("publish", "replace_drafts")}
    return list_page(course, import_zip(course, file.read(), name, **ticks))


@blueprint.get("/<slug>/zip")
def download(course: CourseAccess, slug: str) -> ResponseReturnValue:
    files = editing.get_draft(course, slug).files
    return send_file(BytesIO(write_zip(slug, files)), as_attachment=True, download_name=f"{slug}.zip")


@blueprint.post("/<slug>/discard")
def discard(course: CourseAccess, slug: str) -> ResponseReturnValue:
    editing.discard_draft(course, slug, request.form.get("revision", -1, type=int))
    return redirect_to("pages.editor.editor_page", "The draft is discarded.")


@blueprint.post("/<slug>/delete")
def delete(course: CourseAccess, slug: str) -> ResponseReturnValue:
    editing.delete_exercise(course, slug)
    return redirect_to(".list_page", f"{slug} is deleted.")
