"""A submission's result, and a person's own history."""

from flask import Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.engine.hand_in.answers import written_texts
from grader.engine.hand_in.files import HandIn
from grader.engine.hand_in.outlines import outline
from grader.engine.model.plurals import count
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.exercises.exercises import ExerciseAccess
from grader.services.gradebook import comments
from grader.services.gradebook.student_work import own_mark
from grader.services.gradebook.submission_records import get_record, get_report
from grader.services.marking import second_looks
from grader.services.marking.own_marks import OwnMarks, own_marks
from grader.services.submissions import code_drafts
from grader.services.submissions.history import previous_submission, regradings
from grader.services.submissions.originals import as_sent
from grader.services.submissions.runs import get_run
from grader.services.submissions.submissions import (
    SubmissionView,
    course_of_submission,
    get_submission,
    own_history,
)
from grader.web.shared import fragments, hand_ins
from grader.web.shared.form_fields import sent_revision
from grader.web.shared.query_args import cursor
from grader.web.shared.views import Pages, redirect_to
from grader.web.submissions.changes import Change, changes

blueprint = Pages("submissions", __name__)


@blueprint.get("/submissions/<submission_id>")
def result_page(context: Context, actor: Actor, submission_id: str) -> ResponseReturnValue:
    full = "full" in request.args
    submission = get_submission(context, actor, submission_id, wait=fragments.WAIT_SECONDS, full=full)
    if fragments.wanted():
        return fragments.render("submission_result", submission)
    headers = {} if submission.report else {"Refresh": str(submission.pause_seconds)}
    return _result(
        context, actor, submission, full, request.args.get("result", type=int) if full else None
    ), headers


def _full_result(context: Context, actor: Actor, submission_id: str) -> str:
    return _result(context, actor, get_submission(context, actor, submission_id, full=True), full=True)


def _result(
    context: Context, actor: Actor, submission: SubmissionView, full: bool, result_id: int | None = None
) -> str:
    course = get_course(context, actor, submission.course)
    own = (
        own_marks(context, actor, submission.id)
        if submission.report and submission.has_rubric
        else OwnMarks()
    )
    work = submission.hand_in
    # The page is asked for again and again until there is a report, and a plain script is whole already.
    if submission.report and not work.is_plain:
        work = as_sent(context, submission)
    return render_template(
        "submissions/result.html",
        own=own,
        notes=[note for part in own.parts if part.decision for note in part.decision.line_comments],
        titles=own.titles,
        course=course,
        submission=submission,
        work=_shown(submission, work),
        full=full,
        report=submission.report if result_id is None else get_report(course, submission.id, result_id),
        result_id=result_id,
        record=get_record(course, submission.id) if course.is_staff else None,
        regraded=regradings(context, [submission]).get(submission.id),
        comment=(comment := comments.get_comment(context, actor, submission.id)),
        comment_revision=comments.comment_revision(comment),
    )


@blueprint.post("/submissions/<submission_id>/comment", on_error=_full_result)
def save_comment(context: Context, actor: Actor, submission_id: str) -> ResponseReturnValue:
    course = course_of_submission(context, actor, submission_id)
    text = request.form.get("comment", "")
    comments.set_comment(course, submission_id, text, revision=sent_revision())
    return redirect_to(
        ".result_page",
        "The comment is saved, and the student can see it." if text.strip() else "There is no comment now.",
        full=1,
    )


def _own_result(context: Context, actor: Actor, submission_id: str) -> str:
    return _result(context, actor, get_submission(context, actor, submission_id), full=False)


@blueprint.post("/submissions/<submission_id>/second-looks", on_error=_own_result)
def ask_again(context: Context, actor: Actor, submission_id: str) -> ResponseReturnValue:
    form = request.form
    second_looks.ask(context, actor, submission_id, form.get("part", ""), form.get("request", ""))
    return redirect_to(".result_page", "Your request is sent. The reply will appear on this page.")


@blueprint.get("/runs/<run_id>")
def run_result(context: Context, actor: Actor, run_id: str) -> str:
    return fragments.render("run_result", get_run(context, actor, run_id, wait=fragments.WAIT_SECONDS))


@blueprint.get("/submissions/<submission_id>/changes")
def changes_page(context: Context, actor: Actor, submission_id: str) -> str:
    submission = get_submission(context, actor, submission_id)
    previous = previous_submission(context, actor, submission)
    changed = changes(previous.hand_in, submission.hand_in) if previous else []
    return render_template(
        "submissions/changes.html",
        course=get_course(context, actor, submission.course),
        submission=submission,
        previous=previous,
        changed=changed,
        work=None if _has_lines(changed) else _shown(submission, as_sent(context, submission)),
    )


@blueprint.get("/courses/<course>/exercises/<slug>/history")
def history_page(exercise: ExerciseAccess) -> str:
    page = own_history(exercise, cursor=cursor())
    return render_template(
        "submissions/history.html",
        course=exercise.course,
        exercise=exercise,
        page=page,
        regraded=regradings(exercise.course.context, page.items),
        mark=own_mark(exercise),
        drafts=[] if cursor() else code_drafts.earlier_drafts(exercise),
        size_of=_size_of,
        most_drafts=code_drafts.MAX_EARLIER_DRAFTS,
    )


@blueprint.get("/courses/<course>/exercises/<slug>/history/<draft_id>")
def draft_page(exercise: ExerciseAccess, draft_id: str) -> str:
    draft, latest = code_drafts.get_earlier_draft(exercise, draft_id), code_drafts.latest_work(exercise)
    changed = changes(latest.hand_in, draft.hand_in) if latest else []
    return render_template(
        "submissions/draft.html",
        course=exercise.course,
        exercise=exercise,
        draft=draft,
        latest=latest,
        changed=changed,
        work=None if _has_lines(changed) else hand_ins.shown(code_drafts.whole_work(exercise, draft)),
    )


@blueprint.get("/submissions/<submission_id>/download")
def download(context: Context, actor: Actor, submission_id: str) -> Response:
    submission = get_submission(context, actor, submission_id)
    return hand_ins.download(as_sent(context, submission), submission.exercise)


def _shown(submission: SubmissionView, hand_in: HandIn) -> hand_ins.Shown:
    url = url_for(
        "pages.downloads.provided_file", course=submission.course, slug=submission.exercise, path=""
    )
    return hand_ins.shown(hand_in, files_url=url)


def _has_lines(changed: list[Change]) -> bool:
    """Where there are none to show, the page shows the code itself."""
    return any(change.lines for change in changed)


def _size_of(draft: HandIn) -> str:
    files = outline(draft)
    lines = count(sum(len(text.splitlines()) for file in files for text in file.texts if text), "line")
    if words := sum(len(text.split()) for text in written_texts(draft).values()):
        lines = f"{lines}, {count(words, 'word')}".removeprefix("0 lines, ")
    return f"{len(files)} files, {lines}" if files[1:] else f"Notebook, {lines}" if files[0].rest else lines
