"""Creating a course, its settings, copying it and deleting it."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess, get_course_page, list_courses
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Invalid
from grader.services.courses import course_admin
from grader.web.shared.form_fields import sent_revision
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("course_admin", __name__)


@blueprint.get("/courses/new")
def new_page(context: Context, actor: Actor) -> str:
    course_admin.require_creator(context, actor)
    # UTC is what a course has until someone chooses, so the browser's zone is the better guess.
    chosen = [course.time_zone for course in list_courses(context, actor) if course.time_zone != "UTC"]
    return render_template(
        "courses/new.html", zones=course_admin.time_zones(), zone=chosen[-1] if chosen else None
    )


@blueprint.post("/courses/new", on_error=new_page)
def create(context: Context, actor: Actor) -> ResponseReturnValue:
    fields = {name: request.form.get(name, "") for name in ("title", "slug", "time_zone")}
    created = course_admin.create_course(context, actor, **fields)
    return redirect_to(
        "pages.courses.course_page",
        "The course is ready. Add its exercises, assignments and people.",
        course=created.slug,
    )


@blueprint.get("/courses/<course>/settings")
def settings_page(course: CourseAccess) -> str:
    course.require("manage")
    page = get_course_page(course)
    return render_template(
        "courses/settings.html",
        course=course,
        page=page or "",
        revision=course_admin.settings_revision(course, page),
        zones=course_admin.time_zones(),
        may_copy=course_admin.may_create_courses(course.context, course.actor),
    )


@blueprint.post("/courses/<course>/settings", on_error=settings_page)
def save(course: CourseAccess) -> ResponseReturnValue:
    fields = {name: request.form.get(name) for name in ("title", "time_zone", "page", "solutions")}
    course_admin.change_course(course, **fields, revision=sent_revision())
    return redirect_to(".settings_page", "The settings are saved.")


@blueprint.get("/courses/<course>/copy")
def copy_page(course: CourseAccess) -> str:
    course.require("manage")
    course_admin.require_creator(course.context, course.actor)
    return render_template("courses/copy.html", course=course, max_days=course_admin.MAX_SHIFT_DAYS)


@blueprint.post("/courses/<course>/copy", on_error=copy_page)
def copy(course: CourseAccess) -> ResponseReturnValue:
    course.require("manage")
    try:
        days = int(request.form.get("days", "").strip() or 0)
    except ValueError:
        raise Invalid("days", "Give a whole number of days, such as 364.") from None
    title, slug = request.form.get("title", ""), request.form.get("slug", "")
    made = course_admin.copy_course(course, title=title, slug=slug, days=days)
    return redirect_to(
        "pages.courses.course_page",
        "This is the copy. Its assignments are drafts: check their dates, then publish them.",
        course=made.slug,
    )


@blueprint.get("/courses/<course>/delete")
def delete_page(course: CourseAccess) -> str:
    course.require("manage")
    return render_template("courses/delete.html", course=course)


@blueprint.post("/courses/<course>/delete", on_error=delete_page)
def delete(course: CourseAccess) -> ResponseReturnValue:
    course_admin.delete_course(course, confirmation=request.form.get("confirmation", ""))
    return redirect_to("pages.courses.index", "The course is deleted.")
