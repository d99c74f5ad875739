"""A person's courses, and each course's exercises."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.doors import context, site_url
from grader.services.courses import get_course, get_course_page, list_courses, set_solutions
from grader.services.exercises import list_exercises
from grader.web.visitor import user

blueprint = Blueprint("courses", __name__)


@blueprint.get("/")
def index() -> str:
    return render_template("courses.html", courses=list_courses(context(), user()))


@blueprint.get("/courses/<course>")
def course_page(course: str) -> str:
    found = get_course(context(), user(), course)
    return render_template(
        "course.html",
        course=found,
        exercises=list_exercises(context(), user(), course),
        page=get_course_page(context(), user(), course),
        join_link=found.join_token and _join_link(found.join_token),
    )


@blueprint.post("/courses/<course>/solutions")
def choose_solutions(course: str) -> ResponseReturnValue:
    set_solutions(context(), user(), course, request.form.get("solutions", ""))
    return redirect(url_for(".course_page", course=course, saved=1, _anchor="staff"), 303)


def _join_link(token: str) -> str:
    return site_url(url_for("pages.accounts.join_page", token=token))
