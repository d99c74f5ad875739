"""Sending a submission, and reading its result."""

from apiflask import APIBlueprint
from flask import Response, jsonify, url_for

from grader.api.problems import documented
from grader.api.requests import caller
from grader.api.schemas import NewSubmission, Options, RetryHeaders, Submission
from grader.doors import context
from grader.judging.source import encode_text
from grader.services.submissions import SubmissionView, get_submission
from grader.services.submitting import submit

blueprint = APIBlueprint("submissions", __name__, tag="Submissions")


@blueprint.post("/courses/<course>/exercises/<slug>/submissions")
@blueprint.input(NewSubmission, arg_name="body")
@blueprint.input(Options, location="query", arg_name="options")
@blueprint.input(RetryHeaders, location="headers", arg_name="headers")
@blueprint.output(Submission, 201, description="The submission is stored.")
@blueprint.doc(operation_id="createSubmission", responses=documented(400, 401, 404, 409, 413, 422, 429, 503))
def create(course: str, slug: str, body: NewSubmission, options: Options, headers: RetryHeaders) -> Response:
    """Submit a student's code"""
    view = submit(
        context(),
        caller(),
        course,
        slug,
        encode_text(body.source),
        student=body.student,
        idempotency_key=headers.idempotency_key,
        wait=options.wait,
    )
    if options.full and view.report:
        view = get_submission(context(), caller(), view.id, full=True)
    response = _answer(view)
    response.status_code = 201
    response.location = url_for(".read", id=view.id)
    return response


@blueprint.get("/submissions/<id>")
@blueprint.input(Options, location="query", arg_name="options")
@blueprint.output(Submission, description="The submission, with its report if it is graded.")
@blueprint.doc(operation_id="getSubmission", responses=documented(401, 404, 422, 503))
def read(id: str, options: Options) -> Response:
    """Read a submission"""
    return _answer(get_submission(context(), caller(), id, wait=options.wait, full=options.full))


def _answer(view: SubmissionView) -> Response:
    body = Submission.model_validate(view, from_attributes=True).model_dump(mode="json", exclude={"report"})
    response = jsonify(body | {"report": view.report.as_json() if view.report else None})
    if not view.report:
        response.retry_after = view.pause_seconds
    return response
