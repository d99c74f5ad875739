"""The gradebook: everyone's marks, one student's, overrides, the course's submissions and exports."""

import re
from datetime import datetime

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.core.errors import Invalid
from grader.services.courses import audit_log
from grader.services.gradebook import exports, gradebook, overrides
from grader.services.gradebook.caveats import get_caveats
from grader.services.gradebook.sheet import points_text
from grader.services.gradebook.student_work import get_work
from grader.services.gradebook.submission_records import list_submissions
from grader.web.shared.errors import on_error
from grader.web.shared.query_args import number_in_query
from grader.web.shared.visitor import user

blueprint = Blueprint("gradebook", __name__, url_prefix="/courses/<course>/gradebook")
blueprint.add_app_template_filter(points_text, "mark_points")

_POINTS = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)")


@blueprint.get("")
def gradebook_page(course: str) -> str:
    where = context(), user(), course
    book = gradebook.get_gradebook(
        *where,
        search=request.args.get("search", ""),
        assignment_id=number_in_query("assignment"),
        with_removed="removed" in request.args,
        start=number_in_query("start"),
    )
    return render_template(
        "gradebook/gradebook.html",
        course=get_course(*where),
        book=book,
        groups=gradebook.list_groups(*where),
        errors=gradebook.count_grader_errors(*where),
    )


@blueprint.get("/<int:enrolment_id>")
def student_page(course: str, enrolment_id: int) -> str:
    where = context(), user(), course
    marks = gradebook.get_student_marks(*where, enrolment_id)
    return render_template("gradebook/student.html", course=get_course(*where), marks=marks)


@blueprint.get("/<int:enrolment_id>/<slug>")
def work_page(course: str, enrolment_id: int, slug: str) -> str:
    where = context(), user(), course
    return render_template(
        "gradebook/work.html",
        course=get_course(*where),
        work=get_work(*where, enrolment_id, slug),
        page=list_submissions(
            *where, enrolment_id=enrolment_id, exercise=slug, before=request.args.get("before")
        ),
        log=audit_log.list_entries(*where, enrolment_id=enrolment_id, exercise=slug),
    )


@blueprint.post("/<int:enrolment_id>/<slug>")
@on_error(work_page)
def override(course: str, enrolment_id: int, slug: str) -> ResponseReturnValue:
    where = context(), user(), course, enrolment_id, slug
    reason = request.form.get("reason", "")
    if "remove" in request.form:
        overrides.remove_override(*where, reason=reason)
        flash("The override is removed.")
    else:
        get_course(context(), user(), course, needs="grade")  # before a word about what was typed
        overrides.set_override(*where, points=_points(request.form.get("points", "")), reason=reason)
        flash("The mark is overridden.")
    return redirect(url_for(".work_page", course=course, enrolment_id=enrolment_id, slug=slug), 303)


@blueprint.get("/submissions")
def submissions_page(course: str) -> str:
    where = context(), user(), course
    groups, enrolment_id = gradebook.list_groups(*where), number_in_query("student")
    page = list_submissions(
        *where,
        exercise=request.args.get("exercise") or None,
        enrolment_id=enrolment_id,
        verdict=request.args.get("verdict") or None,
        since=_since(request.args.get("since", "")),
        before=request.args.get("before"),
    )
    return render_template(
        "gradebook/submissions.html",
        course=get_course(*where),
        page=page,
        groups=groups,
        student=enrolment_id and gradebook.get_student_marks(*where, enrolment_id).student,
    )


@blueprint.get("/export")
def export_page(course: str) -> str:
    where = context(), user(), course
    groups = gradebook.list_groups(*where)
    export = _export(course) if "format" in request.args else None
    return render_template(
        "gradebook/export.html",
        course=get_course(*where),
        groups=groups,
        export=export,
        caveats=get_caveats(*where),
    )


@blueprint.get("/download")
def download(course: str) -> Response:
    export = _export(course)
    response = Response(export.content, mimetype=export.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=export.filename)
    return response


def _export(course: str) -> exports.GradebookExport:
    return exports.export(
        context(),
        user(),
        course,
        **{name: request.args[name] for name in ("format", "by", "match") if name in request.args},
        assignment_id=number_in_query("assignment"),
        with_removed="removed" in request.args,
    )


def _points(typed: str) -> float:
    if not _POINTS.fullmatch(typed := typed.strip()):
        raise Invalid("points", "Type the points as a number, such as 8.5 or 8,5.")
    return float(typed.replace(",", "."))


def _since(typed: str) -> datetime | None:
    try:
        return datetime.fromisoformat(typed.strip()) if typed else None
    except ValueError:
        raise Invalid("since", "Give the time as a date, such as 2030-03-01 or 2030-03-01 14:30.") from None
