"""The audit log's page."""

from flask import Blueprint, render_template, request

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.courses.audit_log import list_entries
from grader.web.shared.query_args import number_in_query
from grader.web.shared.visitor import user

blueprint = Blueprint("audit", __name__)


@blueprint.get("/courses/<course>/audit")
def audit_page(course: str) -> str:
    where = context(), user(), course
    log = list_entries(
        *where,
        enrolment_id=number_in_query("student"),
        exercise=request.args.get("exercise") or None,
        before=number_in_query("before"),
    )
    return render_template("courses/audit.html", course=get_course(*where), log=log)
