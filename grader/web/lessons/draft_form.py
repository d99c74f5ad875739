"""The code in the lesson page's form: which code the page starts from, and saving what comes back.

The form's hidden fields are `base`, the revision that the page builds on; `shown`, the revision of the code
that it displayed, which tells an edit from none; `stamp`; and `borrowed`, for code that is not the draft.
"""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import parse_qsl, urlencode

from flask import Response, after_this_request, request, url_for

from grader.engine.model.source import MAX_SOURCE_BYTES, encode_text
from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import new_token
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.submissions import code_drafts
from grader.services.submissions.code_drafts import Edit, Saved, Stamp
from grader.services.submissions.draft_code import check_upload, revision_of
from grader.services.submissions.submissions import get_submission
from grader.web.shared.charts import lab

# The parts of an address that put other code than the draft in the editor.
_BORROWING = ("starter", "restore", "draft")


@dataclass(frozen=True)
class Opening:
    """What a lesson page starts from."""

    text: str
    fields: dict[str, str]
    last_stamp: Stamp | None
    borrowed_from: datetime | None


def opening(exercise: ExerciseAccess, starter: str) -> Opening:
    latest, dated = code_drafts.latest_work(exercise), None
    text = latest.text if latest and "starter" not in request.args else starter
    if "restore" in request.args:
        submission = get_submission(exercise.course.context, exercise.course.actor, request.args["restore"])
        if not submission.is_for(exercise):
            raise NotFound("That submission is to another exercise.")
        text, dated = submission.source_text, submission.received_at
    elif "draft" in request.args:
        earlier = code_drafts.get_earlier_draft(exercise, request.args["draft"])
        text, dated = earlier.text, earlier.saved_at
    sliders = exercise.built.lesson.lab
    shown = sliders.source(lab.values_from_source(sliders, text)) if sliders else text
    is_draft = latest and latest.text == text
    fields = {
        "base": latest.id if latest else "",
        "shown": revision_of(encode_text(shown)),
        "stamp": str(Stamp(new_token())),
        "borrowed": "" if is_draft else urlencode(_borrowing(request.args)),
    }
    return Opening(text, fields, latest.stamp if latest else None, dated)


def sent_source(exercise: ExerciseAccess) -> bytes:
    """The uploaded file, or else what is in the editor."""
    if (upload := uploaded()) is None:
        return _in_editor(exercise)
    check_upload(upload)
    return upload


def save(
    exercise: ExerciseAccess, *, chosen: bool = False, submitted_as: str | None = None
) -> dict[str, str]:
    """Save the form's code if it was edited or `chosen`. Gives the address's arguments that show it again."""
    form, upload = request.form, uploaded()
    stamp = Stamp.parse(form.get("stamp", "")) or Stamp(new_token())
    edit = Edit(_in_editor(exercise), form.get("base", ""), stamp)
    if "overrule" in form or "base" not in form:
        edit = replace(edit, kind="overruling")
    elif form.get("borrowed"):
        edit = replace(edit, kind="replacement")
    is_edited = revision_of(edit.source) != form.get("shown")
    saved = None
    if is_edited or (chosen and upload is None):
        saved = code_drafts.save_code_draft(exercise, edit, submitted_as=submitted_as)
    if upload is not None:
        check_upload(upload)
        edit = replace(edit, source=upload, kind="overruling")
        saved = code_drafts.save_code_draft(exercise, edit, submitted_as=submitted_as)
    if not saved:
        return _borrowing(dict(parse_qsl(form.get("borrowed", ""))))
    _tell_script(saved, revision_of(edit.source))
    return {"draft": saved.set_aside_as, "conflict": "1"} if saved.set_aside_as else {}


def next_stamp() -> dict[str, str]:
    """For a page that hands the code back, where it can be edited further."""
    stamp = Stamp.parse(request.form.get("stamp", ""))
    return {"stamp": str(replace(stamp, number=stamp.number + 1))} if stamp else {}


def typed() -> str | None:
    # The box holds LF, which browsers send as CRLF.
    return request.form["source"].replace("\r\n", "\n") if "source" in request.form else None


def uploaded() -> bytes | None:
    """One byte past the limit is enough to be refused."""
    if not (file := request.files.get("file")):
        return None
    file.stream.seek(0)
    return file.stream.read(MAX_SOURCE_BYTES + 1)


def _in_editor(exercise: ExerciseAccess) -> bytes:
    if (text := typed()) is not None:
        return encode_text(text)
    if sliders := exercise.built.lesson.lab:
        return encode_text(sliders.source(lab.values_from_form(sliders, request.form)))
    if (upload := uploaded()) is None:
        raise Invalid("source", "The form came without any code.")
    check_upload(upload)
    return upload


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
