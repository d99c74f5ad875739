"""Trying a draft as a student, drawn with the lesson page's own parts."""

from contextlib import suppress
from typing import Any

from flask import render_template, request, url_for

from grader.engine.building.toml_keys import as_in_a_box
from grader.engine.hand_in.files import BadHandIn, HandIn
from grader.engine.hand_in.receiving import code_files
from grader.engine.model.lesson import Lab
from grader.engine.model.source import decode_text, encode_text
from grader.services.authoring.publishing import Trial
from grader.services.core.errors import Invalid
from grader.services.exercises.lessons import quiz_feedback
from grader.web.lessons.lesson import quiz_choices
from grader.web.shared.charts import lab


def trial_page(course: str, slug: str, trial: Trial | None = None) -> str:
    """Without a trial, the request was refused, and only the code is handed back."""
    shown: dict[str, object] = {"source": request.form.get("source", ""), "boxes": _boxes()}
    if trial:
        lesson, source = trial.lesson, trial.lesson.starter
        with suppress(Invalid):  # The editor's own form brings no code.
            source = decode_text(_typed_code(lesson.lab))
        shown = {
            "lesson": lesson,
            "source": source,
            "boxes": _boxes() or trial.starters,
            "lab_values": lesson.lab and lab.values_from_source(lesson.lab, source),
            "feedback": quiz_feedback(trial.quiz, quiz_choices(request.form, lesson)),
            "checked": checks_quiz(),
        }
    return render_template(
        "authoring/trial.html", course_slug=course, slug=slug, trial=trial, url_for=_url_in_a_trial, **shown
    )


def sent_code(sliders: Lab | None) -> HandIn | bytes:
    """Files that were chosen go before what is typed."""
    if uploads := [(file.filename, file.read()) for file in request.files.getlist("files") if file.filename]:
        try:
            return HandIn(code_files(uploads))
        except BadHandIn as bad:
            raise Invalid("files", str(bad)) from None
    if boxes := _boxes():
        return HandIn({path: encode_text(as_in_a_box(text)) for path, text in boxes.items()})
    return _typed_code(sliders)


def _boxes() -> dict[str, str]:
    return dict(zip(request.form.getlist("path"), request.form.getlist("source"), strict=False))


def _typed_code(sliders: Lab | None) -> bytes:
    if "source" in request.form:
        return encode_text(as_in_a_box(request.form["source"]))
    if not sliders:
        raise Invalid("source", "The form came without any code.")
    return encode_text(sliders.source(lab.values_from_form(sliders, request.form)))


def checks_quiz() -> bool:
    return "quiz" in request.args


def _url_in_a_trial(endpoint: str, **values: Any) -> str:
    """The quiz's button would otherwise lead to the published lesson."""
    if endpoint == "pages.workbench.check_quiz":
        return url_for("pages.editor.try_code", quiz=1, _anchor="quiz", **values)
    return url_for(endpoint, **values)
