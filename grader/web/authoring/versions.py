"""An exercise's versions: their list, how they differ, and restoring one."""

from flask import g, render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess
from grader.services.authoring import editing, history, publishing
from grader.services.authoring.regrades import is_owed_a_regrade
from grader.web.shared.form_fields import sent_revision
from grader.web.shared.query_args import cursor
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("versions", __name__, url_prefix="/courses/<course>/authoring/<slug>/versions")


@blueprint.get("")
def versions_page(course: CourseAccess, slug: str) -> str:
    exercise = editing.get_exercise(course, slug)
    return render_template(
        "authoring/versions.html",
        course=course,
        exercise=exercise,
        page=history.list_versions(course, slug, cursor()),
        is_owed_a_regrade=exercise.version and is_owed_a_regrade(course, slug),
    )


@blueprint.get("/<int:number>")
def version_page(course: CourseAccess, slug: str, number: int) -> str:
    against = request.args.get("against", type=int)
    if "error" in g:  # It shows what restoring would change by now.
        against = editing.get_exercise(course, slug).version
    version = history.get_version(course, slug, number, against)
    return render_template("authoring/version.html", course=course, version=version)


@blueprint.post("/<int:number>/restore", on_error=version_page)
def restore(course: CourseAccess, slug: str, number: int) -> ResponseReturnValue:
    publication = publishing.restore(course, slug, number, sent_revision())
    exercise = publication.exercise
    if not publication.changed:
        return redirect_to(".versions_page", f"Version {exercise.version} has those files already.")
    notice = f"Version {number} is restored, as version {exercise.version}. {exercise.audience}"
    return redirect_to(".versions_page", notice)
