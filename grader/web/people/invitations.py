"""The staff's page of links that bring people in."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context, site_url
from grader.services.access.course_access import get_course
from grader.services.accounts import invitations
from grader.services.accounts.links import Link
from grader.services.gradebook.spreadsheets import as_csv
from grader.services.people import people
from grader.web.shared.errors import on_error
from grader.web.shared.formats import in_zone
from grader.web.shared.visitor import user

blueprint = Blueprint("invitations", __name__, url_prefix="/courses/<course>/people/invitations")


@blueprint.app_template_global()
def link_to(page: str, token: str) -> str:
    return site_url(url_for(f"pages.accounts.{page}", token=token))


@blueprint.get("")
def invitations_page(course: str, link: Link | None = None) -> str:
    live = invitations.list_invitations(context(), user(), course)
    return render_template(
        "people/invitations.html",
        course=get_course(context(), user(), course),
        invitations=[each for each in live if not each.enrolment_id],
        claims=sum(bool(each.enrolment_id) for each in live),
        link=link,
    )


@blueprint.post("")
@on_error(invitations_page)
def invite(course: str) -> str:
    role, note = request.form.get("role", ""), request.form.get("note", "")
    return invitations_page(course, invitations.invite(context(), user(), course, role=role, note=note))


@blueprint.post("/unclaimed")
@on_error(invitations_page)
def invite_unclaimed(course: str) -> Response:
    made = invitations.invite_unclaimed(context(), user(), course, replace="replace" in request.form)
    zone = get_course(context(), user(), course).time_zone
    rows = [
        (
            who.name,
            who.email,
            who.external_id,
            link_to("invitation_page", link.token),
            in_zone(link.expires_at, zone),
        )
        for who, link in made
    ]
    response = Response(
        as_csv([("Name", "Email", "ID", "Link", "Expires"), *rows], for_excel=True), mimetype="text/csv"
    )
    response.headers.set("Content-Disposition", "attachment", filename=f"{course}-links.csv")
    return response


@blueprint.post("/withdraw")
@on_error(invitations_page)
def withdraw(course: str) -> ResponseReturnValue:
    invitations.revoke(context(), user(), course, request.form.get("invitation", 0, type=int))
    return _done("The invitation no longer works.", course)


@blueprint.post("/join-link/renew")
def renew_join_link(course: str) -> ResponseReturnValue:
    people.renew_join_link(context(), user(), course)
    return _done("There is a new join link. Earlier ones no longer work.", course)


@blueprint.post("/join-link/revoke")
def revoke_join_link(course: str) -> ResponseReturnValue:
    people.revoke_join_link(context(), user(), course)
    return _done("The join link no longer works.", course)


def _done(message: str, course: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".invitations_page", course=course), 303)
