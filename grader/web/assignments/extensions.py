"""The staff's page for one student's extension."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess
from grader.services.assignments.assignments import get_assignment
from grader.services.assignments.extensions import ExtensionGrant, get_extension, set_extension
from grader.web.shared.form_fields import local_time, sent_revision, whole_number
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages(
    "extensions",
    __name__,
    url_prefix="/courses/<course>/assignments/<int:assignment_id>/extensions/<int:enrolment_id>",
)


@blueprint.get("")
def extension_page(course: CourseAccess, assignment_id: int, enrolment_id: int) -> str:
    course.require("grade")
    extension = get_extension(course, assignment_id, enrolment_id)
    return render_template(
        "assignments/extension.html",
        course=course,
        assignment=get_assignment(course, assignment_id),
        extension=extension,
        grant=extension.grant or ExtensionGrant(),
    )


@blueprint.post("", on_error=extension_page)
def save(course: CourseAccess, assignment_id: int, enrolment_id: int) -> ResponseReturnValue:
    course.require("grade")
    grant = None if "withdraw" in request.form else _grant()
    reason = request.form.get("reason", "")
    set_extension(course, assignment_id, enrolment_id, grant, reason=reason, revision=sent_revision())
    return redirect_to(
        "pages.assignments.assignment_page", f"The extension is {'saved' if grant else 'withdrawn'}."
    )


def _grant() -> ExtensionGrant:
    return ExtensionGrant(local_time("due_at"), local_time("closes_at"), whole_number("extra_attempts") or 0)
