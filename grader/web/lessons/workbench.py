"""The lesson page's buttons. They share one form, so each one brings the code along and keeps it."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from flask import g, render_template, request
from flask.typing import ResponseReturnValue

from grader.engine.model.source import MAX_SOURCE_BYTES, decode_text, encode_text
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Forbidden, Invalid
from grader.services.core.text import digest
from grader.services.exercises import lessons
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.submissions import submitting
from grader.services.submissions.code_drafts import save_code_draft
from grader.services.submissions.runs import start_run
from grader.services.submissions.submissions import SubmissionView, own_history
from grader.web.lessons.lesson import quiz_choices
from grader.web.shared import fragments
from grader.web.shared.charts import lab
from grader.web.shared.views import Pages, redirect_to
from grader.web.shared.visitor import sign_in_again

blueprint = Pages("workbench", __name__, url_prefix="/courses/<course>/exercises/<slug>")
blueprint.before_request(sign_in_again)

# Most results come sooner. After this long, the student is better served by their place in line.
FIRST_WAIT_SECONDS = 0.5
_NOT_CARRIED = {"csrf_token", "source", "email", "password"}


def _unsent_page(course: str, slug: str) -> str:
    """Needs neither the database nor a sign-in, so it can hand the code back whatever went wrong."""
    upload = _uploaded()
    return render_template(
        "lessons/unsent.html",
        course=course,
        slug=slug,
        source=decode_text(upload) if upload and len(upload) <= MAX_SOURCE_BYTES else _typed(),
        # With the same key, in case the database failed only after it had stored the code.
        carried={name: value for name, value in request.form.items() if name not in _NOT_CARRIED},
        submitting=request.endpoint == "pages.workbench.submit",
        signed_out="user" in g and not g.user,
    )


@blueprint.post("", on_error=_unsent_page)
def submit(exercise: ExerciseAccess) -> ResponseReturnValue:
    began, source = datetime.now(UTC), _source(exercise)
    try:
        submission = _submit_once(exercise, source, began)
    except Forbidden:  # It has closed or no attempt is left, and an extension may yet be given.
        save_code_draft(exercise, source)
        raise
    if submission.received_at < began:  # A repeat, which a draft saved since would otherwise outdate.
        save_code_draft(exercise, source)
    if fragments.wanted():
        return fragments.render("submission_result", submission)
    return redirect_to("pages.submissions.result_page", submission_id=submission.id)


@blueprint.post("/run", on_error=_unsent_page)
def run(exercise: ExerciseAccess) -> ResponseReturnValue:
    source, call = _keep_draft(exercise), request.form.get("call")
    started = start_run(*_address(exercise), source, call=call, wait=_first_wait())
    if fragments.wanted():
        return fragments.render("run_result", started)
    return _to_lesson("result", {"run": started.id})


@blueprint.post("/draft", on_error=_unsent_page)
def save(exercise: ExerciseAccess) -> ResponseReturnValue:
    source = _keep_draft(exercise)
    if fragments.wanted():  # The script has us read an uploaded file, however it was saved.
        return decode_text(source) if _uploaded() else "", {"Content-Type": "text/plain; charset=utf-8"}
    if awaited := request.form.get("run"):
        return _to_lesson("result", {"run": awaited})
    return _to_lesson("work", {})


@blueprint.post("/hints", on_error=_unsent_page)
def open_hint(exercise: ExerciseAccess) -> ResponseReturnValue:
    _keep_draft(exercise)
    lessons.open_hint(exercise, request.form.get("hint", 0, type=int))
    if fragments.wanted():
        return fragments.render("hints", exercise.course.slug, lessons.get_lesson(exercise))
    return _to_lesson("hints", {})


@blueprint.post("/solution", on_error=_unsent_page)
def show_solution(exercise: ExerciseAccess) -> ResponseReturnValue:
    _keep_draft(exercise)
    solution = lessons.get_solution(exercise)
    if fragments.wanted():
        return fragments.render("worked_solution", solution)
    return _to_lesson("solution", {"solution": 1})


@blueprint.post("/quiz", on_error=_unsent_page)
def check_quiz(exercise: ExerciseAccess) -> ResponseReturnValue:
    _keep_draft(exercise)
    lesson = lessons.get_lesson(exercise)
    choices = quiz_choices(request.form, lesson)
    if fragments.wanted():
        feedback = lessons.check_quiz(exercise, choices)
        return fragments.render("quiz", exercise.course.slug, lesson, feedback, True)
    answers = {f"quiz-{index}": choice for index, choice in choices.items()}
    return _to_lesson("quiz", {"checked": 1, **answers})


def _to_lesson(part: str, shown: dict[str, Any]) -> ResponseReturnValue:
    return redirect_to("pages.lesson.lesson_page", _anchor=part, **shown)


def _address(exercise: ExerciseAccess) -> tuple[Context, Actor, str, str]:
    """Code is stored in a transaction that looks the exercise up for itself."""
    return exercise.course.context, exercise.course.actor, exercise.course.slug, exercise.slug


def _first_wait() -> float:
    """Without the script, the page that follows does the waiting."""
    return FIRST_WAIT_SECONDS if fragments.wanted() else 0


def _keep_draft(exercise: ExerciseAccess) -> bytes:
    source = _source(exercise)
    save_code_draft(exercise, source)
    return source


def _source(exercise: ExerciseAccess) -> bytes:
    if (upload := _uploaded()) is not None:
        return upload
    if (typed := _typed()) is not None:
        return encode_text(typed)
    if not (sliders := exercise.built.lesson.lab):
        raise Invalid("source", "The form came without any code.")
    return encode_text(sliders.source(lab.values_from_form(sliders, request.form)))


def _typed() -> str | None:
    # The box holds LF, which browsers send as CRLF.
    return request.form["source"].replace("\r\n", "\n") if "source" in request.form else None


def _uploaded() -> bytes | None:
    """One byte past the limit is enough to be refused."""
    if not (file := request.files.get("file")):
        return None
    file.stream.seek(0)
    return file.stream.read(MAX_SOURCE_BYTES + 1)


def _submit_once(exercise: ExerciseAccess, source: bytes, began: datetime) -> SubmissionView:
    """A double click is one submission. Back brings the form's key back too, so the code is part of it."""
    send = partial(submitting.submit, *_address(exercise), source, wait=_first_wait())
    if not (form_key := request.form.get("key")):
        return send()
    key = digest(form_key, exercise.course.slug, exercise.slug, source)
    while (submission := send(idempotency_key=key)).received_at < began and _is_spent(exercise, submission):
        key = digest(key)
    return submission


def _is_spent(exercise: ExerciseAccess, submission: SubmissionView) -> bool:
    """Whether to send the same code again is to ask for more: we failed it, or other code came since."""
    if not submission.report:
        return False
    if submission.report.verdict == "grader_error":
        return True
    return own_history(exercise).items[0].id != submission.id
