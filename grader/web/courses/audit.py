"""The audit log's page."""

from flask import render_template, request

from grader.services.access.course_access import CourseAccess
from grader.services.courses.audit_log import list_entries
from grader.web.shared.query_args import cursor, number_in_query
from grader.web.shared.views import Pages

blueprint = Pages("audit", __name__)


@blueprint.get("/courses/<course>/audit")
def audit_page(course: CourseAccess) -> str:
    log = list_entries(
        course,
        enrolment_id=number_in_query("student"),
        exercise=request.args.get("exercise") or None,
        cursor=cursor(),
    )
    return render_template("courses/audit.html", course=course, log=log)
