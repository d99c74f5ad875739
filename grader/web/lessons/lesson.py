"""The lesson page. Its address says what to show beside the lesson: a run, the solution, quiz answers."""

from flask import get_template_attribute, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from grader.services.core.errors import NotFound
from grader.services.exercises import lessons
from grader.services.exercises.exercises import (
    NO_SUCH_EXERCISE,
    ExerciseAccess,
    ExerciseSummary,
    list_exercises,
)
from grader.services.submissions.code_drafts import latest_work
from grader.services.submissions.runs import RunView, get_run
from grader.services.submissions.submissions import SubmissionView, get_submission, own_history
from grader.web.shared import fragments
from grader.web.shared.charts import lab
from grader.web.shared.views import Pages

blueprint = Pages("lesson", __name__, url_prefix="/courses/<course>/exercises/<slug>")


@blueprint.get("")
def lesson_page(exercise: ExerciseAccess) -> ResponseReturnValue:
    lesson, restored = lessons.get_lesson(exercise), _restored(exercise)
    source = (
        restored.source_text if restored else None if "starter" in request.args else latest_work(exercise)
    )
    source = lesson.starter if source is None else source
    spoiled = "solution" in request.args and not lesson.solution_shut
    summary, following = _with_following(exercise)
    page = render_template(
        "lessons/lesson.html",
        course=exercise.course,
        lesson=lesson,
        exercise=summary,
        following=following,
        source=source,
        lab_values=lesson.lab and lab.values_from_source(lesson.lab, source),
        restored=restored,
        history=own_history(exercise).items,
        run=_run(exercise),
        solution=lessons.get_solution(exercise) if spoiled else None,
        feedback=lessons.check_quiz(exercise, quiz_choices(request.args, lesson)),
    )
    # Under no-store, a browser may drop what was typed when the student comes Back to it.
    return page, {"Cache-Control": "private, no-cache"}


@blueprint.get("/deadlines")
def own_deadlines(exercise: ExerciseAccess) -> str:
    draw = get_template_attribute("assignments/_schedule.html", "own_deadlines")
    return str(draw(exercise.course, _with_following(exercise)[0]))


def quiz_choices(fields: MultiDict[str, str], lesson: lessons.LessonView) -> dict[int, int]:
    choices = {index: fields.get(f"quiz-{index}", type=int) for index in range(len(lesson.quiz))}
    return {index: choice for index, choice in choices.items() if choice is not None}


def _with_following(exercise: ExerciseAccess) -> tuple[ExerciseSummary, ExerciseSummary | None]:
    summaries = iter(list_exercises(exercise.course))
    for summary in summaries:
        if summary.slug == exercise.slug:
            return summary, next(summaries, None)
    raise NotFound(NO_SUCH_EXERCISE)


def _restored(exercise: ExerciseAccess) -> SubmissionView | None:
    if "restore" not in request.args:
        return None
    submission = get_submission(exercise.course.context, exercise.course.actor, request.args["restore"])
    if not submission.is_for(exercise):
        raise NotFound("That submission is to another exercise.")
    return submission


def _run(exercise: ExerciseAccess) -> RunView | None:
    if "run" not in request.args:
        return None
    course = exercise.course
    try:
        run = get_run(course.context, course.actor, request.args["run"], wait=fragments.WAIT_SECONDS)
    except NotFound:  # Runs are not kept, and a bookmark must still open the lesson.
        return None
    return run if run.is_for(exercise) else None
