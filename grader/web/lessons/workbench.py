"""The lesson page's buttons. They share one form, so each one brings the code along and keeps it."""

from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlencode

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.engine.model.source import MAX_SOURCE_BYTES, decode_text, encode_text
from grader.handlers import context
from grader.services.core.errors import Forbidden, Invalid
from grader.services.core.text import digest
from grader.services.exercises import lessons
from grader.services.submissions import submitting
from grader.services.submissions.code_drafts import save_code_draft
from grader.services.submissions.runs import start_run
from grader.services.submissions.submissions import SubmissionView, own_history
from grader.web.lessons.lesson import quiz_choices
from grader.web.shared import fragments
from grader.web.shared.charts import lab
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import sign_in_from_form, user

blueprint = Blueprint("workbench", __name__, url_prefix="/courses/<course>/exercises/<slug>")

# Most results come sooner. After this long, the student is better served by their place in line.
FIRST_WAIT_SECONDS = 0.5
_NOT_CARRIED = {"csrf_token", "source", "email", "password"}


@blueprint.before_request
def _sign_in_again() -> None:
    if not g.user and "password" in request.form:
        sign_in_from_form()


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


@blueprint.post("")
@on_error(_unsent_page)
def submit(course: str, slug: str) -> ResponseReturnValue:
    began, source = datetime.now(UTC), _source(course, slug)
    try:
        submission = _submit_once(course, slug, source, began)
    except Forbidden:  # It has closed or no attempt is left, and an extension may yet be given.
        save_code_draft(context(), user(), course, slug, source)
        raise
    if submission.received_at < began:  # A repeat, which a draft saved since would otherwise outdate.
        save_code_draft(context(), user(), course, slug, source)
    if fragments.wanted():
        return fragments.render("submission_result", submission)
    return redirect(url_for("pages.submissions.result_page", submission_id=submission.id), 303)


@blueprint.post("/run")
@on_error(_unsent_page)
def run(course: str, slug: str) -> ResponseReturnValue:
    source, call = _keep_draft(course, slug), request.form.get("call")
    started = start_run(context(), user(), course, slug, source, call=call, wait=_first_wait())
    if fragments.wanted():
        return fragments.render("run_result", started)
    return _to_lesson(course, slug, "result", {"run": started.id})


@blueprint.post("/draft")
@on_error(_unsent_page)
def save(course: str, slug: str) -> ResponseReturnValue:
    source = _keep_draft(course, slug)
    if fragments.wanted():  # The script has us read an uploaded file, however it was saved.
        return decode_text(source) if _uploaded() else "", {"Content-Type": "text/plain; charset=utf-8"}
    if awaited := request.form.get("run"):
        return _to_lesson(course, slug, "result", {"run": awaited})
    return _to_lesson(course, slug, "work", {})


@blueprint.post("/hints")
@on_error(_unsent_page)
def open_hint(course: str, slug: str) -> ResponseReturnValue:
    _keep_draft(course, slug)
    lessons.open_hint(context(), user(), course, slug, request.form.get("hint", 0, type=int))
    if fragments.wanted():
        return fragments.render("hints", course, lessons.get_lesson(context(), user(), course, slug))
    return _to_lesson(course, slug, "hints", {})


@blueprint.post("/solution")
@on_error(_unsent_page)
def show_solution(course: str, slug: str) -> ResponseReturnValue:
    _keep_draft(course, slug)
    solution = lessons.get_solution(context(), user(), course, slug)
    if fragments.wanted():
        return fragments.render("worked_solution", solution)
    return _to_lesson(course, slug, "solution", {"solution": 1})


@blueprint.post("/quiz")
@on_error(_unsent_page)
def check_quiz(course: str, slug: str) -> ResponseReturnValue:
    _keep_draft(course, slug)
    lesson = lessons.get_lesson(context(), user(), course, slug)
    choices = quiz_choices(request.form, lesson)
    if fragments.wanted():
        feedback = lessons.check_quiz(context(), user(), course, slug, choices)
        return fragments.render("quiz", course, lesson, feedback, True)
    answers = {f"quiz-{index}": choice for index, choice in choices.items()}
    return _to_lesson(course, slug, "quiz", {"checked": 1, **answers})


def _to_lesson(course: str, slug: str, part: str, shown: dict[str, object]) -> ResponseReturnValue:
    page = url_for("pages.lesson.lesson_page", course=course, slug=slug)
    return redirect(f"{page}{'?' if shown else ''}{urlencode(shown)}#{part}", 303)


def _first_wait() -> float:
    """Without the script, the page that follows does the waiting."""
    return FIRST_WAIT_SECONDS if fragments.wanted() else 0


def _keep_draft(course: str, slug: str) -> bytes:
    source = _source(course, slug)
    save_code_draft(context(), user(), course, slug, source)
    return source


def _source(course: str, slug: str) -> bytes:
    if (upload := _uploaded()) is not None:
        return upload
    if (typed := _typed()) is not None:
        return encode_text(typed)
    if not (sliders := lessons.get_lab(context(), user(), course, slug)):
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


def _submit_once(course: str, slug: str, source: bytes, began: datetime) -> SubmissionView:
    """A double click is one submission. Back brings the form's key back too, so the code is part of it."""
    send = partial(submitting.submit, context(), user(), course, slug, source, wait=_first_wait())
    if not (form_key := request.form.get("key")):
        return send()
    key = digest(form_key, course, slug, source)
    while (submission := send(idempotency_key=key)).received_at < began and _is_spent(submission):
        key = digest(key)
    return submission


def _is_spent(submission: SubmissionView) -> bool:
    """Whether to send the same code again is to ask for more: we failed it, or other code came since."""
    if not submission.report:
        return False
    if submission.report.verdict == "grader_error":
        return True
    return own_history(context(), user(), submission.course, submission.exercise)[0].id != submission.id
