"""Links that bring people in."""

from datetime import datetime

from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.requests import enrolment_id
from grader.api.framework.shapes import Paged, PersonName, RequestBody, ResponseBody, page_of
from grader.api.people import Person
from grader.handlers import site_url
from grader.services.access.course_access import CourseAccess
from grader.services.accounts import invitations
from grader.services.accounts.links import Link
from grader.services.core.paging import Page, page_by_id
from grader.services.people import people
from grader.store.models import Role

blueprint = Operations(__name__, "People", "/courses/<course>")


class Invitation(ResponseBody):
    id: int
    role: Role
    enrolment_id: int | None = Field(description="The place that it claims, if any.")
    note: str
    expires_at: datetime


class NewInvitation(RequestBody):
    role: Role
    note: str = Field(default="", description="Tells staff whom it is for.")


class NewClaimLink(RequestBody):
    person: PersonName


class NewClaimLinks(RequestBody):
    replace: bool = Field(default=False, description="Also replace links that still work.")


class JoinLink(ResponseBody):
    url: str


class InvitationLink(ResponseBody):
    url: str = Field(description="It is given this once, and works once.")
    expires_at: datetime


class ClaimLink(InvitationLink):
    person: Person


@blueprint.operation("GET /invitations", "people", gives=page_of(Invitation))
def list_invitations(course: CourseAccess, query: Paged) -> object:
    """List the invitations that still work"""
    return page_by_id(invitations.list_invitations(course), query.cursor)


@blueprint.operation("POST /invitations", "people", gives=InvitationLink, status=201)
def create_invitation(course: CourseAccess, body: NewInvitation) -> object:
    """Invite one person, in any role

    For a role of staff, the token must have all that role's rights.
    """
    return _shown(invitations.invite(course, **dict(body)))


@blueprint.operation("DELETE /invitations/<int:invitation_id>", "people")
def revoke_invitation(course: CourseAccess, invitation_id: int) -> None:
    """Withdraw an invitation"""
    invitations.revoke(course, invitation_id)


@blueprint.operation("POST /claim-links", "people", gives=InvitationLink, status=201)
def create_claim_link(course: CourseAccess, body: NewClaimLink) -> object:
    """Invite someone enrolled to make an account"""
    return _shown(invitations.invite_to_claim(course, enrolment_id(course, body.person, "people")))


@blueprint.operation("POST /claim-link-batches", "people", gives=page_of(ClaimLink), status=201)
def create_claim_links(course: CourseAccess, body: NewClaimLinks) -> object:
    """Invite every student who has no account"""
    links = invitations.invite_unclaimed(course, replace=body.replace)
    return Page([_shown(link) | {"person": person} for person, link in links])


@blueprint.operation("POST /join-link", "people", gives=JoinLink, status=201)
def renew_join_link(course: CourseAccess) -> object:
    """Replace the link that students join by"""
    return {"url": site_url(f"/join/{people.renew_join_link(course)}")}


@blueprint.operation("DELETE /join-link", "people")
def revoke_join_link(course: CourseAccess) -> None:
    """Turn off the link that students join by"""
    people.revoke_join_link(course)


def _shown(link: Link) -> dict[str, object]:
    return {"url": site_url(f"/invite/{link.token}"), "expires_at": link.expires_at}
