"""Submissions that are stored: lists of them, their code, their past results and staff's comments."""

from datetime import datetime

from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.requests import caller, enrolment_id, within
from grader.api.framework.shapes import (
    PERSON,
    ConfirmedId,
    Moment,
    Page,
    Paged,
    RequestBody,
    ResponseBody,
    ShownReport,
    at,
    page,
)
from grader.engine.model.report import Verdict
from grader.handlers import context
from grader.services.gradebook import comments, submission_records
from grader.services.gradebook.submission_records import MAX_PAGE_SIZE, PAGE_SIZE
from grader.services.submissions import submissions
from grader.services.submissions.submissions import HISTORY_PAGE_SIZE
from grader.services.submissions.waiting import Status

blueprint = Operations(__name__, "Submissions")

_ONE = "/submissions/<submission_id>"


class _Entry(ResponseBody):
    id: str
    exercise: str
    received_at: datetime
    status: Status
    verdict: Verdict | None
    score: float | None = Field(description="From 0 to 1, before any late penalty.")


class SubmissionEntry(_Entry):
    enrolment_id: int = at("student", "id")
    student: ConfirmedId = at("student", "confirmed_id")
    comment: str | None


class SubmissionPage(Page):
    items: list[SubmissionEntry]


class OwnSubmission(_Entry):
    has_comment: bool


class OwnSubmissionPage(Page):
    items: list[OwnSubmission]


class _Filter(Paged):
    exercise: str | None = None
    person: str | None = Field(default=None, description=PERSON)
    verdict: Verdict | None = None
    since: Moment | None = Field(default=None, description="Only those received then or later.")
    limit: int = Field(default=PAGE_SIZE, description=f"The size of a page, up to {MAX_PAGE_SIZE}.")


class Source(ResponseBody):
    source: str = at("source_text")


class Comment(ResponseBody):
    text: str
    who: str
    at: datetime


class CommentOnSubmission(ResponseBody):
    comment: Comment | None


class NewComment(RequestBody):
    comment: str = Field(description="The student sees it. An empty one removes it.")


class Result(ResponseBody):
    id: int
    graded_at: datetime
    verdict: Verdict
    score: float | None
    counts: bool


class ResultPage(Page):
    items: list[Result]


class ResultReport(ResponseBody):
    report: ShownReport


@blueprint.operation("GET /courses/<course>/submissions", "read", gives=SubmissionPage)
def list_submissions(course: str, query: _Filter) -> object:
    """List submissions, newest first"""
    whose = None if query.person is None else enrolment_id(course, query.person, "read")
    filters = query.model_dump(exclude={"person", "cursor"})
    found = submission_records.list_submissions(
        *within(course), enrolment_id=whose, before=query.cursor, **filters
    )
    return page(found.entries, found.next_before)


@blueprint.operation("GET /courses/<course>/lessons/<slug>/submissions", "any", gives=OwnSubmissionPage)
def list_own_submissions(course: str, slug: str, query: Paged) -> object:
    """List a personal token's owner's submissions"""
    entries = submissions.own_history(*within(course), slug, before=query.cursor)
    return page(entries, entries[-1].id if len(entries) == HISTORY_PAGE_SIZE else None)


@blueprint.operation(f"GET {_ONE}/source", "submit", gives=Source)
def get_source(submission_id: str) -> object:
    """Read a submission's code

    The right `read` will do too, and a personal token reads its owner's.
    """
    return submissions.get_submission(context(), caller(), submission_id)


@blueprint.operation(f"GET {_ONE}/comment", "submit", gives=CommentOnSubmission)
def get_comment(submission_id: str) -> object:
    """Read staff's comment on a submission

    The right `read` will do too, and a personal token reads its owner's.
    """
    return {"comment": comments.get_comment(context(), caller(), submission_id)}


@blueprint.operation(f"PUT {_ONE}/comment", "grade", "read")
def set_comment(submission_id: str, body: NewComment) -> None:
    """Comment on a submission

    The right `submit` will do in place of `read`.
    """
    comments.set_comment(*within(_course_of(submission_id)), submission_id, body.comment)


@blueprint.operation(f"GET {_ONE}/results", "read", gives=ResultPage)
def list_results(submission_id: str) -> object:
    """List a submission's results, newest first

    It has more than one after a regrade.
    """
    return page(submission_records.get_record(*within(_course_of(submission_id)), submission_id).results)


@blueprint.operation(f"GET {_ONE}/results/<int:result_id>", "read", gives=ResultReport)
def get_result(submission_id: str, result_id: int) -> object:
    """Read the staff's report of one result"""
    where = within(_course_of(submission_id))
    return {"report": submission_records.get_report(*where, submission_id, result_id)}


def _course_of(submission_id: str) -> str:
    return submissions.get_submission(context(), caller(), submission_id).course
