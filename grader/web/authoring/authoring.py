"""A course's exercises, for their authors: the list, new ones, zips and deletion."""

from pathlib import PureWindowsPath

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.engine.building.archive import MAX_ZIP_BYTES
from grader.engine.building.paths import slug_from
from grader.handlers import send_download
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import deleting, editing, zips
from grader.services.authoring.zips import ImportedExercise
from grader.services.core.errors import Invalid
from grader.services.exercises.proofs import list_holds
from grader.web.authoring.editor_fields import make_room
from grader.web.shared.form_fields import sent_revision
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
    overwrite = request.form.getlist("overwrite")
    return list_page(course, zips.import_zip(course, file.stream, name, overwrite=overwrite, **ticks))


@blueprint.get("/<slug>/zip")
def download(course: CourseAccess, slug: str) -> ResponseReturnValue:
    return send_download(zips.export_draft(course, slug))


def _not_discarded(course: CourseAccess, slug: str) -> str:
    return _conflict_page(course, slug, verb="Discard", yours="Published")


def _not_deleted(course: CourseAccess, slug: str) -> str:
    return _conflict_page(course, slug, verb="Delete", yours="Published when you opened it")


def _conflict_page(course: CourseAccess, slug: str, **words: str) -> str:
    editing.get_exercise(course, slug)
    return render_template("authoring/conflict.html", course=course, slug=slug, **words)


@blueprint.post("/<slug>/discard", on_error=_not_discarded)
def discard(course: CourseAccess, slug: str) -> ResponseReturnValue:
    editing.discard_draft(course, slug, request.form.get("revision", -1, type=int))
    return redirect_to("pages.editor.editor_page", "The draft is discarded.")


@blueprint.post("/<slug>/delete", on_error=_not_deleted)
def delete(course: CourseAccess, slug: str) -> ResponseReturnValue:
    deleting.delete_exercise(course, slug, sent_revision())
    return redirect_to(".list_page", f"{slug} is deleted.")
