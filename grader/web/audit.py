"""The audit log's page."""

from flask import Blueprint, render_template, request

from grader.doors import context
from grader.services.audit_log import list_entries
from grader.services.courses import get_course
from grader.web.gradebook import number_in_query
from grader.web.visitor import user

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
    return render_template("audit.html", course=get_course(*where), log=log)
