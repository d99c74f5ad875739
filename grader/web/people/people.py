"""A course's list of people, and the page of each."""

import json
from dataclasses import asdict

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course, list_courses
from grader.services.accounts import invitations, personal_data, resets
from grader.services.accounts.links import Link
from grader.services.core.errors import Invalid
from grader.services.people import merging, people
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("people", __name__, url_prefix="/courses/<course>/people")


@blueprint.get("")
def people_page(course: str) -> str:
    search, removed = request.args.get("q", ""), "removed" in request.args
    after = request.args.get("after", type=int)
    page = people.list_people(context(), user(), course, search=search, removed=removed, after=after)
    found = get_course(context(), user(), course)
    matches = merging.likely_matches(context(), user(), course) if "people" in found.rights else None
    return render_template(
        "people/people.html", course=found, page=page, search=search, removed=removed, matches=matches
    )


@blueprint.get("/<int:person>")
def person_page(course: str, person: int, link: Link | None = None) -> str:
    shown = people.get_person(context(), user(), course, person)
    search = request.args.get("merge", "").strip()
    found = people.list_people(context(), user(), course, search=search).people if search else []
    return render_template(
        "people/person.html",
        course=get_course(context(), user(), course),
        person=shown,
        link=link,
        invitation=next((each for each in _open_invitations(course) if each.enrolment_id == person), None),
        search=search,
        others=[each for each in found if each.id != person],
    )


@blueprint.post("/<int:person>/role")
@on_error(person_page)
def set_role(course: str, person: int) -> ResponseReturnValue:
    changed = people.set_role(context(), user(), course, person, request.form.get("role", ""))
    return _done(f"The role is now {changed.role}.", course, person)


@blueprint.post("/<int:person>/remove")
@on_error(person_page)
def remove(course: str, person: int) -> ResponseReturnValue:
    people.set_removed(context(), user(), course, person, True)
    return _done("Removed from the course. All their work is kept.", course, person)


@blueprint.post("/<int:person>/restore")
@on_error(person_page)
def restore(course: str, person: int) -> ResponseReturnValue:
    people.set_removed(context(), user(), course, person, False)
    return _done("Back in the course.", course, person)


@blueprint.post("/<int:person>/reset")
@on_error(person_page)
def issue_reset(course: str, person: int) -> str:
    return person_page(course, person, resets.issue_in_course(context(), user(), course, person))


@blueprint.post("/<int:person>/invite")
@on_error(person_page)
def invite_to_claim(course: str, person: int) -> str:
    return person_page(course, person, invitations.invite_to_claim(context(), user(), course, person))


@blueprint.post("/<int:person>/merge")
@on_error(person_page)
def merge(course: str, person: int) -> ResponseReturnValue:
    merging.merge(context(), user(), course, person, request.form.get("other", 0, type=int))
    return _done("The two are now one, with all their work.", course, person)


@blueprint.post("/<int:person>/export")
@on_error(person_page)
def export(course: str, person: int) -> Response:
    data = personal_data.export(context(), user(), course, person)
    response = Response(json.dumps(asdict(data), indent=1), mimetype="application/json")
    response.headers.set("Content-Disposition", "attachment", filename=f"{course}-person-{person}.json")
    return response


@blueprint.post("/<int:person>/erase")
@on_error(person_page)
def erase(course: str, person: int) -> ResponseReturnValue:
    get_course(context(), user(), course, needs="people")
    if "sure" not in request.form:
        raise Invalid("sure", "To erase this student, tick the box first.")
    wholly = personal_data.erase(context(), user(), course, person)
    flash(
        "The student\u2019s data is erased."
        + ("" if wholly else " Their account remains, outside this course.")
    )
    return redirect(url_for(".people_page", course=course), 303)


def _open_invitations(course: str) -> list[invitations.InvitationView]:
    may_see = "people" in get_course(context(), user(), course).rights
    return invitations.list_invitations(context(), user(), course) if may_see else []


def _done(message: str, course: str, person: int) -> ResponseReturnValue:
    flash(message)
    # The change may have been to the visitor's own place.
    if not any(each.slug == course and each.is_staff for each in list_courses(context(), user())):
        return redirect(url_for("pages.courses.index"), 303)
    return redirect(url_for(".person_page", course=course, person=person), 303)
