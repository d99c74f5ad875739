"""A person's courses, and each course's exercises."""

from itertools import groupby

from flask import render_template

from grader.services.access.course_access import CourseAccess, get_course_page, list_courses
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.exercises.exercises import list_exercises
from grader.services.exercises.proofs import list_holds
from grader.services.marking.second_looks import count_waiting
from grader.web.shared.views import Pages

blueprint = Pages("courses", __name__)


@blueprint.get("/")
def index(context: Context, actor: Actor) -> str:
    return render_template("courses/courses.html", courses=list_courses(context, actor))


@blueprint.get("/courses/<course>")
def course_page(course: CourseAccess) -> str:
    exercises = list_exercises(course)
    return render_template(
        "courses/course.html",
        course=course,
        exercises=exercises,
        holds=list_holds(course),
        looks=count_waiting(course) if course.is_staff and any(each.has_rubric for each in exercises) else 0,
        groups=[list(group) for _, group in groupby(exercises, lambda exercise: exercise.assignment_id)],
        page=get_course_page(course),
    )
