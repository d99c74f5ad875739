"""Previewing a regrade of an exercise, and applying or discarding it. Rebuilding an exercise."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.plurals import count
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import publishing, regrades
from grader.services.authoring.regrade_status import get_status
from grader.web.shared.query_args import cursor
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("regrades", __name__, url_prefix="/courses/<course>/regrades/<slug>")


@blueprint.get("")
def regrade_page(course: CourseAccess, slug: str, problems: tuple[Problem, ...] = ()) -> str:
    return render_template(
        "authoring/regrade.html",
        status=get_status(course, slug, cursor=cursor()),
        course=course,
        problems=problems,
    )


@blueprint.post("", on_error=regrade_page)
def start(course: CourseAccess, slug: str) -> ResponseReturnValue:
    regrades.start(course, slug, only_errors=request.form.get("only") == "errors")
    return redirect_to(".regrade_page")


@blueprint.post("/rebuild", on_error=regrade_page)
def rebuild(course: CourseAccess, slug: str) -> ResponseReturnValue:
    regrades.find_for_regrading(course, slug)
    try:
        version = publishing.rebuild(course, slug).exercise.version
    except BrokenExercise as broken:
        return regrade_page(course, slug, broken.problems), 422
    return redirect_to(".regrade_page", f"The exercise is rebuilt, as version {version}.")


@blueprint.post("/<int:regrade_id>/apply", on_error=regrade_page)
def apply(course: CourseAccess, slug: str, regrade_id: int) -> ResponseReturnValue:
    counted = regrades.apply(course, slug, regrade_id)
    return redirect_to(".regrade_page", f"The regrade is applied to {count(counted, 'submission')}.")


@blueprint.post("/<int:regrade_id>/discard", on_error=regrade_page)
def discard(course: CourseAccess, slug: str, regrade_id: int) -> ResponseReturnValue:
    regrades.discard(course, slug, regrade_id)
    return redirect_to(".regrade_page", "The preview is discarded, and no mark has changed.")
