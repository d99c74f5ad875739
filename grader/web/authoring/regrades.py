"""Previewing a regrade of an exercise, and applying or discarding it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.engine.model.plurals import count
from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.authoring import regrades
from grader.services.authoring.regrade_status import get_status
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("regrades", __name__, url_prefix="/courses/<course>/regrades/<slug>")


@blueprint.get("")
def regrade_page(course: str, slug: str, **_ids: int) -> str:
    after = request.args.get("after", type=int)
    return render_template(
        "authoring/regrade.html",
        status=get_status(context(), user(), course, slug, after=after),
        course=get_course(context(), user(), course),
        after=after,
    )


@blueprint.post("")
@on_error(regrade_page)
def start(course: str, slug: str) -> ResponseReturnValue:
    regrades.start(context(), user(), course, slug, only_errors=request.form.get("only") == "errors")
    return _back(course, slug)


@blueprint.post("/<int:regrade_id>/apply")
@on_error(regrade_page)
def apply(course: str, slug: str, regrade_id: int) -> ResponseReturnValue:
    counted = regrades.apply(context(), user(), course, slug, regrade_id)
    flash(f"The regrade is applied to {count(counted, 'submission')}.")
    return _back(course, slug)


@blueprint.post("/<int:regrade_id>/discard")
@on_error(regrade_page)
def discard(course: str, slug: str, regrade_id: int) -> ResponseReturnValue:
    regrades.discard(context(), user(), course, slug, regrade_id)
    flash("The preview is discarded, and no mark has changed.")
    return _back(course, slug)


def _back(course: str, slug: str) -> ResponseReturnValue:
    return redirect(url_for(".regrade_page", course=course, slug=slug), 303)
