"""The staff's page for one student's extension."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.assignments.assignments import get_assignment
from grader.services.assignments.extensions import ExtensionGrant, get_extension, set_extension
from grader.web.shared.errors import on_error
from grader.web.shared.form_fields import local_time, revision_to_send, sent_revision, whole_number
from grader.web.shared.visitor import user

blueprint = Blueprint(
    "extensions",
    __name__,
    url_prefix="/courses/<course>/assignments/<int:assignment_id>/extensions/<int:enrolment_id>",
)


@blueprint.get("")
def extension_page(course: str, assignment_id: int, enrolment_id: int) -> str:
    found = get_course(context(), user(), course, needs="grade")
    extension = get_extension(context(), user(), course, assignment_id, enrolment_id)
    return render_template(
        "assignments/extension.html",
        course=found,
        assignment=get_assignment(context(), user(), course, assignment_id),
        extension=extension,
        grant=extension.grant or ExtensionGrant(),
        revision=revision_to_send(extension.revision),
    )


@blueprint.post("")
@on_error(extension_page)
def save(course: str, assignment_id: int, enrolment_id: int) -> ResponseReturnValue:
    get_course(context(), user(), course, needs="grade")
    grant = None if "withdraw" in request.form else _grant()
    where = context(), user(), course, assignment_id, enrolment_id
    set_extension(*where, grant, reason=request.form.get("reason", ""), revision=sent_revision())
    flash(f"The extension is {'saved' if grant else 'withdrawn'}.")
    page = url_for("pages.assignments.assignment_page", course=course, assignment_id=assignment_id)
    return redirect(page, 303)


def _grant() -> ExtensionGrant:
    return ExtensionGrant(local_time("due_at"), local_time("closes_at"), whole_number("extra_attempts") or 0)
