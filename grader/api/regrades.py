"""Grading an exercise's submissions again: a preview, which is then applied or discarded."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from grader.api.exercises import Hold
from grader.api.framework.operations import Operations
from grader.api.framework.shapes import Paged, RequestBody, ResponseBody, page_of
from grader.services.access.course_access import CourseAccess
from grader.services.authoring import regrade_status, regrades
from grader.services.core.errors import Conflict

blueprint = Operations(__name__, "Regrades", "/courses/<course>/exercises/<slug>/regrade")


class RegradeEffect(ResponseBody):
    rises: int = Field(description="Students, as are `falls` and `unchanged`.")
    falls: int
    unchanged: int
    grader_errors: int = Field(description="Submissions that keep the results that they have.")
    missed: int = Field(
        description="Submissions that came too late for the preview, and are graded on applying."
    )


class RegradePreview(ResponseBody):
    id: int
    state: Literal["running", "ready", "stale"]
    only_errors: bool
    started_at: datetime
    done: int
    total: int
    effect: RegradeEffect | None = Field(description="Null unless it is ready.")


class RegradeStatus(ResponseBody):
    outdated: int = Field(description="Submissions whose result is from an older version.")
    grader_errors: int
    catching_up: int = Field(description="Still to be graded, for a regrade that was applied.")
    preview: RegradePreview | None
    hold: Hold | None = Field(description="Null unless its submissions wait for it to be mended.")
    built_with: str | None = Field(description="Python and its packages. Null if release 0.1.0 built it.")
    has_public_draws: bool = Field(
        description="Whether its random hidden inputs lack a secret, until a rebuild."
    )


class MarkChange(ResponseBody):
    """In points, after any late penalty."""

    enrolment_id: int
    name: str
    before: float | None
    after: float | None
    override: float | None = Field(description="It stays, in place of either.")
    attempts_before: int
    attempts_after: int


class NewRegrade(RequestBody):
    only_errors: bool = Field(default=False, description="Only those that the grader failed on.")


class AppliedRegrade(ResponseBody):
    submissions: int = Field(description="How many have a new result.")


@blueprint.operation("GET", "author", "read", gives=RegradeStatus)
def get_regrade(course: CourseAccess, slug: str) -> object:
    """Read where a regrade stands"""
    return regrade_status.get_status(course, slug)


@blueprint.operation("POST", "author", "read", gives=RegradeStatus, status=201)
def start_regrade(course: CourseAccess, slug: str, body: NewRegrade) -> object:
    """Start a regrade's preview

    No mark changes until it is applied.
    """
    regrades.start(course, slug, only_errors=body.only_errors)
    return regrade_status.get_status(course, slug)


@blueprint.operation("GET /changes", "author", "read", gives=page_of(MarkChange), refuses=(409,))
def list_regrade_changes(course: CourseAccess, slug: str, query: Paged) -> object:
    """List the marks that a preview would change

    The greatest loss comes first.
    """
    preview = regrade_status.get_status(course, slug, cursor=query.cursor).preview
    if not preview or not preview.effect:
        raise Conflict("No preview is ready.")
    return preview.effect.changes


@blueprint.operation("POST /<int:regrade_id>/apply", "author", "read", gives=AppliedRegrade)
def apply_regrade(course: CourseAccess, slug: str, regrade_id: int) -> object:
    """Make a preview's results count"""
    return {"submissions": regrades.apply(course, slug, regrade_id)}


@blueprint.operation("DELETE /<int:regrade_id>", "author", "read")
def discard_regrade(course: CourseAccess, slug: str, regrade_id: int) -> None:
    """Discard a preview"""
    regrades.discard(course, slug, regrade_id)
