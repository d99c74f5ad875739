"""A submission's result, and a person's own history."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from grader.doors import context
from grader.judging.report import Report
from grader.services.courses import get_course
from grader.services.exercises import get_exercise
from grader.services.history import previous_submission
from grader.services.runs import get_run
from grader.services.submissions import HISTORY_PAGE_SIZE, get_submission, own_history
from grader.web import diffs, fragments
from grader.web.visitor import user

blueprint = Blueprint("submissions", __name__)

WAIT_SECONDS = 2


@blueprint.get("/submissions/<submission_id>")
def result_page(submission_id: str) -> ResponseReturnValue:
    full = "full" in request.args
    submission = get_submission(context(), user(), submission_id, wait=WAIT_SECONDS, full=full)
    if fragments.wanted():
        return fragments.render("submission_result", submission)
    page = render_template(
        "result.html",
        course=get_course(context(), user(), submission.course),
        submission=submission,
        full=full,
    )
    return page, {} if submission.report else {"Refresh": str(submission.pause_seconds)}


@blueprint.get("/runs/<run_id>")
def run_result(run_id: str) -> str:
    return fragments.render("run_result", get_run(context(), user(), run_id, wait=WAIT_SECONDS))


@blueprint.get("/submissions/<submission_id>/changes")
def changes_page(submission_id: str) -> str:
    submission = get_submission(context(), user(), submission_id)
    previous = previous_submission(context(), user(), submission)
    return render_template(
        "changes.html",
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
        "history.html",
        course=get_course(context(), user(), course),
        exercise=get_exercise(context(), user(), course, slug),
        entries=entries,
        page=page,
        has_older=len(entries) == HISTORY_PAGE_SIZE
        and bool(own_history(context(), user(), course, slug, page=page + 1)),
    )


def faulty_lines(report: Report | None) -> list[int]:
    lines = {report.line, *(case.line for case in report.cases)} if report else set()
    return sorted(line for line in lines if line)
