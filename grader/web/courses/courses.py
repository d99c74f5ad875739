"""A person's courses, and each course's exercises."""

from itertools import groupby

from flask import Blueprint, render_template

from grader.handlers import context
from grader.services.access.course_access import get_course, get_course_page, list_courses
from grader.services.exercises.exercises import list_exercises
from grader.web.shared.visitor import user

blueprint = Blueprint("courses", __name__)


@blueprint.get("/")
def index() -> str:
    return render_template("courses/courses.html", courses=list_courses(context(), user()))


@blueprint.get("/courses/<course>")
def course_page(course: str) -> str:
    exercises = list_exercises(context(), user(), course)
    return render_template(
        "courses/course.html",
        course=get_course(context(), user(), course),
        exercises=exercises,
        groups=[list(group) for _, group in groupby(exercises, lambda exercise: exercise.assignment_id)],
        page=get_course_page(context(), user(), course),
    )
