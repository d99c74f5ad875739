"""A submission's result, and a person's own history."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from grader.doors import context
from grader.judging.report import Report
from grader.services.courses import get_course
from grader.services.exercises import get_exercise
from grader.services.submissions import HISTORY_PAGE_SIZE, get_submission, own_history
from grader.web.visitor import user

blueprint = Blueprint("submissions", __name__)

WAIT_SECONDS = 2
REFRESH_SECONDS = 2


@blueprint.get("/submissions/<submission_id>")
def result_page(submission_id: str) -> ResponseReturnValue:
    full = "full" in request.args
    submission = get_submission(context(), user(), submission_id, wait=WAIT_SECONDS, full=full)
    report = submission.report
    page = render_template(
        "result.html",
        course=get_course(context(), user(), submission.course),
        submission=submission,
        full=full,
        faulty_lines=_faulty_lines(report) if report else set(),
    )
    return page, {} if report else {"Refresh": str(REFRESH_SECONDS)}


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


def _faulty_lines(report: Report) -> set[int | None]:
    return {report.line, *(case.line for case in report.cases)}
