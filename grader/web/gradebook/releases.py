"""Releasing hand marks, and settling markings after a change to a rubric."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.engine.model.plurals import count
from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Invalid
from grader.services.marking import releases
from grader.services.marking.lost_work import settle_lost_work
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("releases", __name__, url_prefix="/courses/<course>/releases")


@blueprint.get("")
def releases_page(course: CourseAccess) -> str:
    return render_template("gradebook/releases.html", course=course, states=releases.list_releases(course))


@blueprint.post("/assignments/<int:assignment_id>", on_error=releases_page)
def release_assignment(course: CourseAccess, assignment_id: int) -> ResponseReturnValue:
    releases.release_assignment(course, assignment_id, is_released="release" in request.form)
    return _done()


@blueprint.post("/exercises/<slug>", on_error=releases_page)
def release_exercise(course: CourseAccess, slug: str) -> ResponseReturnValue:
    releases.release_exercise(course, slug, is_released="release" in request.form)
    return _done()


@blueprint.post("/exercises/<slug>/lost-work", on_error=releases_page)
def settle(course: CourseAccess, slug: str) -> ResponseReturnValue:
    course.require("author")
    form = request.form
    # A name comes after a colon, since that of the whole exercise is empty.
    action, _, name = form.get("becomes", "").partition(":")
    if action not in ("name", "drop"):
        raise Invalid("becomes", "Choose what it has become.")
    now_named = name if action == "name" else None
    changed = settle_lost_work(course, slug, form.get("part", ""), form.get("item"), now_named)
    return redirect_to(".releases_page", f"Changed {count(changed, 'marking')}.")


def _done() -> ResponseReturnValue:
    done = "released" if "release" in request.form else "taken back"
    return redirect_to(".releases_page", f"The hand marks are {done}.")
