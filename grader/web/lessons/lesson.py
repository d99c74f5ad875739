"""The lesson page. Its address says what to show beside the lesson: a run, the solution, quiz answers."""

from flask import Blueprint, get_template_attribute, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.core.errors import NotFound
from grader.services.exercises import lessons
from grader.services.exercises.exercises import NO_SUCH_EXERCISE, ExerciseSummary, list_exercises
from grader.services.submissions.code_drafts import latest_work
from grader.services.submissions.runs import RunView, get_run
from grader.services.submissions.submissions import SubmissionView, get_submission, own_history
from grader.web.shared import fragments
from grader.web.shared.charts import lab
from grader.web.shared.visitor import user

blueprint = Blueprint("lesson", __name__, url_prefix="/courses/<course>/exercises/<slug>")


@blueprint.get("")
def lesson_page(course: str, slug: str) -> ResponseReturnValue:
    where = context(), user(), course, slug
    lesson = lessons.get_lesson(*where)
    restored = _restored(course, slug)
    source = restored.source_text if restored else None if "starter" in request.args else latest_work(*where)
    source = lesson.starter if source is None else source
    spoiled = "solution" in request.args and not lesson.solution_shut
    exercise, following = _with_following(course, slug)
    page = render_template(
        "lessons/lesson.html",
        course=get_course(context(), user(), course),
        lesson=lesson,
        exercise=exercise,
        following=following,
        source=source,
        lab_values=lesson.lab and lab.values_from_source(lesson.lab, source),
        restored=restored,
        history=own_history(*where),
        run=_run(course, slug),
        solution=lessons.get_solution(*where) if spoiled else None,
        feedback=lessons.check_quiz(*where, quiz_choices(request.args, lesson)),
    )
    # Under no-store, a browser may drop what was typed when the student comes Back to it.
    return page, {"Cache-Control": "private, no-cache"}


@blueprint.get("/deadlines")
def own_deadlines(course: str, slug: str) -> str:
    draw = get_template_attribute("assignments/_schedule.html", "own_deadlines")
    return str(draw(get_course(context(), user(), course), _with_following(course, slug)[0]))


def quiz_choices(fields: MultiDict[str, str], lesson: lessons.LessonView) -> dict[int, int]:
    choices = {index: fields.get(f"quiz-{index}", type=int) for index in range(len(lesson.quiz))}
    return {index: choice for index, choice in choices.items() if choice is not None}


def _with_following(course: str, slug: str) -> tuple[ExerciseSummary, ExerciseSummary | None]:
    exercises = iter(list_exercises(context(), user(), course))
    for exercise in exercises:
        if exercise.slug == slug:
            return exercise, next(exercises, None)
    raise NotFound(NO_SUCH_EXERCISE)


def _restored(course: str, slug: str) -> SubmissionView | None:
    if "restore" not in request.args:
        return None
    submission = get_submission(context(), user(), request.args["restore"])
    if (submission.course, submission.exercise) != (course, slug):
        raise NotFound("That submission is to another exercise.")
    return submission


def _run(course: str, slug: str) -> RunView | None:
    if "run" not in request.args:
        return None
    try:
        run = get_run(context(), user(), request.args["run"], wait=fragments.WAIT_SECONDS)
    except NotFound:  # Runs are not kept, and a bookmark must still open the lesson.
        return None
    return run if (run.course, run.exercise) == (course, slug) else None
