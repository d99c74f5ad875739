"""Creating a course, its settings, copying it and deleting it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course, get_course_page, list_courses
from grader.services.core.errors import Invalid
from grader.services.courses import course_admin
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("course_admin", __name__)


@blueprint.get("/courses/new")
def new_page() -> str:
    course_admin.require_creator(context(), user())
    latest = list_courses(context(), user())[-1:]
    return render_template(
        "courses/new.html", zones=course_admin.time_zones(), zone=latest[0].time_zone if latest else "UTC"
    )


@blueprint.post("/courses/new")
@on_error(new_page)
def create() -> ResponseReturnValue:
    fields = {name: request.form.get(name, "") for name in ("title", "slug", "time_zone")}
    created = course_admin.create_course(context(), user(), **fields)
    flash("The course is ready. Add its exercises, assignments and people.")
    return redirect(url_for("pages.courses.course_page", course=created.slug), 303)


@blueprint.get("/courses/<course>/settings")
def settings_page(course: str) -> str:
    return render_template(
        "courses/settings.html",
        course=get_course(context(), user(), course, needs="manage"),
        page=get_course_page(context(), user(), course) or "",
        zones=course_admin.time_zones(),
        may_copy=course_admin.may_create_courses(context(), user()),
    )


@blueprint.post("/courses/<course>/settings")
@on_error(settings_page)
def save(course: str) -> ResponseReturnValue:
    fields = {name: request.form.get(name) for name in ("title", "time_zone", "page", "solutions")}
    course_admin.change_course(context(), user(), course, **fields)
    flash("The settings are saved.")
    return redirect(url_for(".settings_page", course=course), 303)


@blueprint.get("/courses/<course>/copy")
def copy_page(course: str) -> str:
    found = get_course(context(), user(), course, needs="manage")
    course_admin.require_creator(context(), user())
    return render_template("courses/copy.html", course=found, max_days=course_admin.MAX_SHIFT_DAYS)


@blueprint.post("/courses/<course>/copy")
@on_error(copy_page)
def copy(course: str) -> ResponseReturnValue:
    get_course(context(), user(), course, needs="manage")
    try:
        days = int(request.form.get("days", "").strip() or 0)
    except ValueError:
        raise Invalid("days", "Give a whole number of days, such as 364.") from None
    title, slug = request.form.get("title", ""), request.form.get("slug", "")
    made = course_admin.copy_course(context(), user(), course, title=title, slug=slug, days=days)
    flash("This is the copy. Its assignments are drafts: check their dates, then publish them.")
    return redirect(url_for("pages.courses.course_page", course=made.slug), 303)


@blueprint.get("/courses/<course>/delete")
def delete_page(course: str) -> str:
    return render_template(
        "courses/delete.html", course=get_course(context(), user(), course, needs="manage")
    )


@blueprint.post("/courses/<course>/delete")
@on_error(delete_page)
def delete(course: str) -> ResponseReturnValue:
    course_admin.delete_course(context(), user(), course, confirmation=request.form.get("confirmation", ""))
    flash("The course is deleted.")
    return redirect(url_for("pages.courses.index"), 303)
