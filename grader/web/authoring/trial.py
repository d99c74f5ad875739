"""Trying a draft as a student, drawn with the lesson page's own parts."""

from contextlib import suppress
from typing import Any

from flask import render_template, request, url_for

from grader.engine.hand_in.answers import written_texts
from grader.engine.hand_in.code_only import as_text
from grader.engine.hand_in.files import HandIn
from grader.engine.hand_in.outlines import take_apart
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.source import encode_text
from grader.services.authoring.publishing import Trial
from grader.services.core.errors import Invalid
from grader.services.exercises.lessons import quiz_feedback
from grader.services.submissions.draft_code import starter_of, with_uploads
from grader.web.lessons.downloads import lesson_files
from grader.web.lessons.lesson import quiz_choices
from grader.web.shared import hand_in_form
from grader.web.shared.charts import lab


def trial_page(course: str, slug: str, trial: Trial | None = None) -> str:
    """Without a trial, the request was refused, and only the code is handed back."""
    work: HandIn | None = None
    shown: dict[str, object] = {}
    with suppress(Invalid):  # The editor's own form brings no code.
        work = sent_code(trial.built) if trial else hand_in_form.work_of(hand_in_form.typed() or [])
    if trial:
        work, lesson = work or starter_of(trial.built), trial.lesson
        shown = {
            "lesson": lesson,
            "lab_values": lesson.lab and lab.values_from_source(lesson.lab, as_text(work)),
            "feedback": quiz_feedback(trial.quiz, quiz_choices(request.form, lesson)),
            "checked": checks_quiz(),
        }
    shown["work"] = lesson_files((work if work and work.files else HandIn.pasted(b"")).files)
    shown["answers"] = written_texts(work) if work else {}
    return render_template(
        "authoring/trial.html", course_slug=course, slug=slug, trial=trial, url_for=_url_in_a_trial, **shown
    )


def sent_code(exercise: BuiltExercise) -> HandIn:
    """Nothing is stored, so only the starter's notebooks keep their text from one page to the next."""
    if (not exercise.lesson.lab or "source" in request.form) and (typed := hand_in_form.typed()):
        work = hand_in_form.work_of(typed, take_apart(starter_of(exercise))[1])
        uploads = hand_in_form.uploads()
        return with_uploads(work, uploads, exercise) if uploads else work
    if not (sliders := exercise.lesson.lab):
        raise Invalid("source", "The form came without any code.")
    code = encode_text(sliders.source(lab.values_from_form(sliders, request.form)))
    return HandIn(HandIn.pasted(code).files, hand_in_form.answers())


def checks_quiz() -> bool:
    return "quiz" in request.args


def _url_in_a_trial(endpoint: str, **values: Any) -> str:
    """The quiz's button would otherwise lead to the published lesson."""
    if endpoint == "pages.workbench.check_quiz":
        return url_for("pages.editor.try_code", quiz=1, _anchor="quiz", **values)
    return url_for(endpoint, **values)
