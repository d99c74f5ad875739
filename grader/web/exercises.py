"""An exercise's page, and the form on it."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.doors import context
from grader.judging.source import MAX_SOURCE_BYTES, decode_text, encode_text
from grader.services import submitting
from grader.services.courses import get_course
from grader.services.exercises import get_exercise
from grader.services.submissions import SubmissionView, get_submission, own_history
from grader.services.text import digest
from grader.web import exercise_facts
from grader.web.refusals import shown_again
from grader.web.visitor import sign_in_from_form, user

blueprint = Blueprint("exercises", __name__, url_prefix="/courses/<course>/exercises/<slug>")


@blueprint.get("")
def exercise_page(course: str, slug: str) -> ResponseReturnValue:
    exercise = get_exercise(context(), user(), course, slug)
    built = context().built_exercise(exercise.version_id)
    last = next(iter(own_history(context(), user(), course, slug)), None)
    resumed = last and "starter" not in request.args and get_submission(context(), user(), last.id)
    page = render_template(
        "exercise.html",
        course=get_course(context(), user(), course),
        exercise=exercise,
        examples=exercise_facts.examples(built),
        rules=exercise_facts.rules(built),
        last=last,
        resumed=bool(resumed),
        source=resumed.source_text if resumed else exercise.starter,
    )
    # Under no-store, a browser may drop what was typed when the student comes Back to it.
    return page, {"Cache-Control": "private, no-cache"}


def _unsent_page(course: str, slug: str) -> str:
    """Needs neither the database nor a sign-in, so it can hand the code back whatever went wrong."""
    upload = _uploaded()
    source = decode_text(upload) if upload and len(upload) <= MAX_SOURCE_BYTES else _typed()
    signed_out = "user" in g and not g.user
    return render_template("unsent.html", course=course, slug=slug, source=source, signed_out=signed_out)


@blueprint.post("")
@shown_again(_unsent_page)
def submit(course: str, slug: str) -> ResponseReturnValue:
    if not g.user and "password" in request.form:
        sign_in_from_form()
    upload = _uploaded()
    submission = _submit_once(course, slug, encode_text(_typed()) if upload is None else upload)
    return redirect(url_for("pages.submissions.result_page", submission_id=submission.id), 303)


def _typed() -> str:
    # The box holds LF, which browsers send as CRLF.
    return request.form.get("source", "").replace("\r\n", "\n")


def _uploaded() -> bytes | None:
    """One byte past the limit is enough to be refused."""
    if not (file := request.files.get("file")):
        return None
    file.stream.seek(0)
    return file.stream.read(MAX_SOURCE_BYTES + 1)


def _submit_once(course: str, slug: str, source: bytes) -> SubmissionView:
    """A double click is one submission. Back brings the form's key back too, so the code is part of it."""
    if not (form_key := request.form.get("key")):
        return submitting.submit(context(), user(), course, slug, source)
    key = digest(form_key, course, slug, source)
    submission = submitting.submit(context(), user(), course, slug, source, idempotency_key=key)
    while _is_spent(submission):
        key = digest(key)
        submission = submitting.submit(context(), user(), course, slug, source, idempotency_key=key)
    return submission


def _is_spent(submission: SubmissionView) -> bool:
    """Whether to send the same code again is to ask for more: we failed it, or other code came since."""
    if not submission.report:
        return False
    if submission.report.verdict == "grader_error":
        return True
    return own_history(context(), user(), submission.course, submission.exercise)[0].id != submission.id
