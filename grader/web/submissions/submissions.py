"""A submission's result, and a person's own history."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.engine.model.report import Report
from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.exercises.exercises import get_exercise
from grader.services.gradebook import comments
from grader.services.gradebook.student_work import own_mark
from grader.services.gradebook.submission_records import get_record, get_report
from grader.services.submissions.history import previous_submission, regradings
from grader.services.submissions.runs import get_run
from grader.services.submissions.submissions import (
    HISTORY_PAGE_SIZE,
    SubmissionView,
    get_submission,
    own_history,
)
from grader.web.shared import diffs, fragments
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("submissions", __name__)


@blueprint.get("/submissions/<submission_id>")
def result_page(submission_id: str) -> ResponseReturnValue:
    full = "full" in request.args
    submission = get_submission(context(), user(), submission_id, wait=fragments.WAIT_SECONDS, full=full)
    if fragments.wanted():
        return fragments.render("submission_result", submission)
    headers = {} if submission.report else {"Refresh": str(submission.pause_seconds)}
    return _result(submission, full, request.args.get("result", type=int) if full else None), headers


def _full_result(submission_id: str) -> str:
    return _result(get_submission(context(), user(), submission_id, full=True), full=True)


def _result(submission: SubmissionView, full: bool, result_id: int | None = None) -> str:
    course = get_course(context(), user(), submission.course)
    where = context(), user(), course.slug, submission.id
    return render_template(
        "submissions/result.html",
        course=course,
        submission=submission,
        full=full,
        report=submission.report if result_id is None else get_report(*where, result_id),
        result_id=result_id,
        record=get_record(*where) if course.is_staff else None,
        regraded=regradings(context(), [submission]).get(submission.id),
        comment=comments.get_comment(context(), user(), submission.id),
    )


@blueprint.post("/submissions/<submission_id>/comment")
@on_error(_full_result)
def save_comment(submission_id: str) -> ResponseReturnValue:
    course = get_submission(context(), user(), submission_id).course
    text = request.form.get("comment", "")
    comments.set_comment(context(), user(), course, submission_id, text)
    flash("The comment is saved, and the student can see it." if text.strip() else "There is no comment now.")
    return redirect(url_for(".result_page", submission_id=submission_id, full=1), 303)


@blueprint.get("/runs/<run_id>")
def run_result(run_id: str) -> str:
    return fragments.render("run_result", get_run(context(), user(), run_id, wait=fragments.WAIT_SECONDS))


@blueprint.get("/submissions/<submission_id>/changes")
def changes_page(submission_id: str) -> str:
    submission = get_submission(context(), user(), submission_id)
    previous = previous_submission(context(), user(), submission)
    return render_template(
        "submissions/changes.html",
        course=get_course(context(), user(), submission.course),
        submission=submission,
        previous=previous,
        lines=previous and diffs.compare(previous.source_text, submission.source_text),
        most_lines=diffs.MAX_COMPARED_LINES,
    )


@blueprint.get("/courses/<course>/exercises/<slug>/history")
def history_page(course: str, slug: str) -> str:
    page = request.args.get("page", 1, type=int)
    entries = own_history(context(), user(), course, slug, page=page)
    return render_template(
        "submissions/history.html",
        course=get_course(context(), user(), course),
        exercise=get_exercise(context(), user(), course, slug),
        entries=entries,
        regraded=regradings(context(), entries),
        mark=own_mark(context(), user(), course, slug),
        page=page,
        has_older=len(entries) == HISTORY_PAGE_SIZE
        and bool(own_history(context(), user(), course, slug, page=page + 1)),
    )


def faulty_lines(report: Report | None) -> list[int]:
    lines = {report.line, *(case.line for case in report.cases)} if report else set()
    return sorted(line for line in lines if line)
