"""The code in the lesson page's form: which code the page starts from, and saving what comes back.

The form's hidden fields are `base`, the revision that the page builds on; `shown`, the revision of the code
that it displayed, which tells an edit from none; `stamp`; and `borrowed`, for code that is not the draft.
"""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import parse_qsl, urlencode

from flask import Response, after_this_request, g, request, url_for

from grader.engine.hand_in.answers import answers_in
from grader.engine.hand_in.code_only import code_only
from grader.engine.hand_in.files import HandIn
from grader.engine.hand_in.outlines import outline, put_together
from grader.engine.model.source import encode_text
from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import new_token
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.submissions import code_drafts, draft_notebooks
from grader.services.submissions.code_drafts import DraftView, Edit, Saved, Stamp
from grader.services.submissions.draft_code import completed, revision_of, starter_of, with_uploads
from grader.services.submissions.submissions import get_submission
from grader.web.lessons.downloads import provided_url
from grader.web.shared import hand_in_form, hand_ins
from grader.web.shared.charts import lab

# The parts of an address that put other code than the draft in the editor.
_BORROWING = ("starter", "restore", "draft")


@dataclass(frozen=True)
class Opening:
    """What a lesson page starts from."""

    work: hand_ins.Shown
    fields: dict[str, str]
    last_stamp: Stamp | None
    borrowed_from: datetime | None


def opening(exercise: ExerciseAccess) -> Opening:
    latest, borrowed = code_drafts.latest_work(exercise), _borrowed(exercise)
    origin = borrowed or (None if "starter" in request.args else latest)
    work = code_drafts.whole_work(exercise, origin) if origin else starter_of(exercise.built)
    work = completed(work, exercise.built)
    work = replace(work, answers=answers_in(work, exercise.built))
    # The form sends only code back, so the rest of a notebook must be where a save finds it.
    outlines = draft_notebooks.keep(exercise, work)
    shown, revision = (
        hand_ins.shown(work, outlines, provided_url()),
        revision_of(HandIn(put_together(outlines).files, work.answers).pack()),
    )
    is_draft = latest and latest.id == revision
    if sliders := exercise.built.lesson.lab:
        code = encode_text(sliders.source(lab.values_from_source(sliders, shown.plain or "")))
        revision = revision_of(replace(HandIn.pasted(code), answers=work.answers).pack())
    fields = {
        "base": latest.id if latest else "",
        "shown": revision,
        "stamp": str(Stamp(new_token())),
        "borrowed": "" if is_draft else urlencode(_borrowing(request.args)),
    }
    return Opening(shown, fields, latest.stamp if latest else None, borrowed.saved_at if borrowed else None)


def _borrowed(exercise: ExerciseAccess) -> DraftView | None:
    if "restore" in request.args:
        submission = get_submission(exercise.course.context, exercise.course.actor, request.args["restore"])
        if not submission.is_for(exercise):
            raise NotFound("That submission is to another exercise.")
        return DraftView("", submission.source, submission.received_at, submission_id=submission.id)
    return code_drafts.get_earlier_draft(exercise, request.args["draft"]) if "draft" in request.args else None


def sent_work(exercise: ExerciseAccess) -> HandIn:
    """What is in the editor, with any uploaded files in their places. Only those notebooks are whole."""
    work = _uploaded(exercise) or _in_editor(exercise)
    if not work:
        raise Invalid("source", "The form came without any code.")
    asked = [part.name for part in exercise.built.questions]  # An old tab may show others.
    return replace(work, answers={part: work.answers[part] for part in asked if part in work.answers})


def save(
    exercise: ExerciseAccess, *, chosen: bool = False, submitted_as: str | None = None
) -> dict[str, str]:
    """Save the form's code if it was edited or `chosen`. Gives the address's arguments that show it again."""
    form, saved = request.form, None
    stamp = Stamp.parse(form.get("stamp", "")) or Stamp(new_token())
    typed = _in_editor(exercise)
    edit = Edit((typed or code_only(sent_work(exercise))).pack(), form.get("base", ""), stamp)
    if "overrule" in form or "base" not in form:
        edit = replace(edit, kind="overruling")
    elif form.get("borrowed"):
        edit = replace(edit, kind="replacement")
    is_edited = typed and revision_of(edit.source) != form.get("shown")
    if is_edited or (chosen and not any(request.files.getlist("file"))):
        saved = code_drafts.save_code_draft(exercise, edit, submitted_as=submitted_as)
        _tell_script(saved, revision_of(edit.source))
    if upload := _uploaded(exercise):
        g.uploaded_code = draft_notebooks.keep(exercise, upload)
        edit = replace(edit, source=HandIn(put_together(g.uploaded_code).files, upload.answers).pack())
        # Beside other files or answers, an upload brings the page's copies of them, which may be out of date.
        is_whole = (len(upload.files) == 1 and not upload.answers) or edit.kind == "overruling"
        edit = replace(edit, kind="overruling" if is_whole else "replacement")
        saved = code_drafts.save_code_draft(exercise, edit, submitted_as=submitted_as)
        _tell_script(saved, revision_of(edit.source))
    if not saved:
        return _borrowing(dict(parse_qsl(form.get("borrowed", ""))))
    return {"draft": saved.set_aside_as, "conflict": "1"} if saved.set_aside_as else {}


def next_stamp() -> dict[str, str]:
    """For a page that hands the code back, where it can be edited further."""
    stamp = Stamp.parse(request.form.get("stamp", ""))
    return {"stamp": str(replace(stamp, number=stamp.number + 1))} if stamp else {}


def _uploaded(exercise: ExerciseAccess) -> HandIn | None:
    if "uploaded" not in g:  # Files are slow to read.
        uploads, work = hand_in_form.uploads(), _in_editor(exercise) or HandIn({})
        g.uploaded = with_uploads(work, uploads, exercise.built) if uploads else None
    uploaded: HandIn | None = g.uploaded
    return uploaded


def _in_editor(exercise: ExerciseAccess) -> HandIn | None:
    sliders = exercise.built.lesson.lab
    if sliders and not request.form.keys() & {"source", "layout"}:
        code = sliders.source(lab.values_from_form(sliders, request.form))
        return hand_in_form.work_of(outline(HandIn.pasted(encode_text(code))))
    typed = hand_in_form.typed()
    return hand_in_form.work_of(typed) if typed else None


def _borrowing(arguments: dict[str, str]) -> dict[str, str]:
    return {name: arguments[name] for name in _BORROWING if name in arguments}


def _tell_script(saved: Saved, shown: str) -> None:
    """In a header, which also goes with a refusal of whatever else the request asked for."""
    compare = saved.set_aside_as and url_for("pages.submissions.draft_page", draft_id=saved.set_aside_as)

    @after_this_request
    def add_header(response: Response) -> Response:
        base = None if compare else saved.revision
        response.headers["X-Draft"] = json.dumps({"base": base, "shown": shown, "compare": compare})
        return response
