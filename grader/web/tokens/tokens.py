"""Making and revoking API tokens: a course's, a person's own, and the site's.

A new token is shown in the answer to its form. A redirect would have to carry it in a cookie.
"""

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context, site_url
from grader.services.access.course_access import get_course
from grader.services.access.rights import ALLOWS
from grader.services.accounts import tokens
from grader.services.exercises.exercises import list_exercises
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("tokens", __name__)


@blueprint.get("/courses/<course>/tokens")
def course_page(course: str, made: str | None = None, **_ids: int) -> str:
    found = get_course(context(), user(), course)
    return render_template(
        "tokens/course.html",
        tokens=tokens.list_course_tokens(context(), user(), course),
        course=found,
        rights={right: ALLOWS[right] for right in tokens.STAFF_RIGHTS if right in found.rights},
        made=made,
    )


@blueprint.post("/courses/<course>/tokens")
@on_error(course_page)
def create_for_course(course: str) -> ResponseReturnValue:
    rights = request.form.getlist("rights")
    made = tokens.create_course_token(
        context(), user(), course, name=_name(), rights=rights, days=_days(), sign_in=_sign_in()
    )
    return course_page(course, made), 201


@blueprint.post("/courses/<course>/tokens/<int:token_id>/revoke")
@on_error(course_page)
def revoke_for_course(course: str, token_id: int) -> ResponseReturnValue:
    tokens.revoke_course_token(context(), user(), course, token_id)
    return _revoked(url_for(".course_page", course=course))


@blueprint.get("/courses/<course>/own-editor")
def personal_page(course: str, made: str | None = None, **_ids: int) -> str:
    return render_template(
        "tokens/personal.html",
        tokens=tokens.list_personal_tokens(context(), user(), course),
        course=get_course(context(), user(), course),
        exercises=list_exercises(context(), user(), course),
        site=site_url(),
        made=made,
    )


@blueprint.post("/courses/<course>/own-editor")
@on_error(personal_page)
def create_personal(course: str) -> ResponseReturnValue:
    made = tokens.create_personal_token(
        context(), user(), course, name=_name(), days=_days(), sign_in=_sign_in()
    )
    return personal_page(course, made), 201


@blueprint.post("/courses/<course>/own-editor/<int:token_id>/revoke")
@on_error(personal_page)
def revoke_personal(course: str, token_id: int) -> ResponseReturnValue:
    tokens.revoke_personal_token(context(), user(), course, token_id)
    return _revoked(url_for(".personal_page", course=course))


@blueprint.get("/admin/tokens")
def admin_page(made: str | None = None, **_ids: int) -> str:
    return render_template("tokens/admin.html", tokens=tokens.list_all_tokens(context(), user()), made=made)


@blueprint.post("/admin/tokens")
@on_error(admin_page)
def create_for_site() -> ResponseReturnValue:
    return admin_page(tokens.create_admin_token(context(), _name(), maker=user(), days=_days())), 201


@blueprint.post("/admin/tokens/<int:token_id>/revoke")
@on_error(admin_page)
def revoke_any(token_id: int) -> ResponseReturnValue:
    tokens.revoke_any_token(context(), user(), token_id)
    return _revoked(url_for(".admin_page"))


def _name() -> str:
    return request.form.get("name", "")


def _days() -> int | None:
    """What is no number is refused as 0 is, and never taken for "never"."""
    return None if request.form.get("days") == "never" else request.form.get("days", 0, type=int)


def _sign_in() -> str:
    return str(g.launch.token if "launch" in g else session.get("token", ""))


def _revoked(page: str) -> ResponseReturnValue:
    flash("The token no longer works.")
    return redirect(page, 303)
