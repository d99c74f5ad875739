"""Opening an exercise for a student whom the caller has signed in."""

from datetime import datetime

from flask import url_for
from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.shapes import SENDER, RequestBody, ResponseBody
from grader.handlers import site_url
from grader.services.access.course_access import CourseAccess
from grader.services.accounts.launch_links import DEFAULT_SECONDS, MAX_SECONDS, create_link

blueprint = Operations(__name__, "Launch links")


class NewLaunchLink(RequestBody):
    student: str = Field(description=SENDER)
    exercise: str = Field(description="Its slug. It must be open to students.")
    name: str | None = Field(default=None, description="The student's name, if they are new to the course.")
    expires_in: int = Field(default=DEFAULT_SECONDS, ge=1, le=MAX_SECONDS, description="In seconds.")


class LaunchLink(ResponseBody):
    url: str = Field(description="Send the student's browser here, and not in a frame.")
    expires_at: datetime


@blueprint.operation("POST /courses/<course>/launch-links", "submit", gives=LaunchLink, status=201)
def create_launch_link(course: CourseAccess, body: NewLaunchLink) -> object:
    """Make a link that opens an exercise for a student

    The link works once, and signs in with a student's rights in this course alone.
    """
    link = create_link(course, **body.model_dump())
    url = site_url(url_for("pages.launch_links.launch_page", token=link.token))
    return {"url": url, "expires_at": link.expires_at}
