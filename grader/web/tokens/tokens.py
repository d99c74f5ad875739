"""Making and revoking API tokens: a course's, a person's own, and the site's.

A new token is shown in the answer to its form. A redirect would have to carry it in a cookie.
"""

from flask import g, render_template, request, session
from flask.typing import ResponseReturnValue

from grader.handlers import site_url
from grader.services.access.course_access import CourseAccess
from grader.services.access.rights import ALLOWS, Actor
from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.services.exercises.exercises import list_exercises
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("tokens", __name__)

_REVOKED = "The token no longer works."


@blueprint.get("/courses/<course>/tokens")
def course_page(course: CourseAccess, made: str | None = None) -> str:
    return render_template(
        "tokens/course.html",
        tokens=tokens.list_course_tokens(course),
        course=course,
        rights={right: ALLOWS[right] for right in tokens.STAFF_RIGHTS if right in course.rights},
        made=made,
    )


@blueprint.post("/courses/<course>/tokens", on_error=course_page)
def create_for_course(course: CourseAccess) -> ResponseReturnValue:
    rights = request.form.getlist("rights")
    made = tokens.create_course_token(course, name=_name(), rights=rights, days=_days(), sign_in=_sign_in())
    return course_page(course, made), 201


@blueprint.post("/courses/<course>/tokens/<int:token_id>/revoke", on_error=course_page)
def revoke_for_course(course: CourseAccess, token_id: int) -> ResponseReturnValue:
    tokens.revoke_course_token(course, token_id)
    return redirect_to(".course_page", _REVOKED)


@blueprint.get("/courses/<course>/own-editor")
def personal_page(course: CourseAccess, made: str | None = None) -> str:
    return render_template(
        "tokens/personal.html",
        tokens=tokens.list_personal_tokens(course),
        course=course,
        exercises=list_exercises(course),
        site=site_url(),
        made=made,
    )


@blueprint.post("/courses/<course>/own-editor", on_error=personal_page)
def create_personal(course: CourseAccess) -> ResponseReturnValue:
    made = tokens.create_personal_token(course, name=_name(), days=_days(), sign_in=_sign_in())
    return personal_page(course, made), 201


@blueprint.post("/courses/<course>/own-editor/<int:token_id>/revoke", on_error=personal_page)
def revoke_personal(course: CourseAccess, token_id: int) -> ResponseReturnValue:
    tokens.revoke_personal_token(course, token_id)
    return redirect_to(".personal_page", _REVOKED)


@blueprint.get("/admin/tokens")
def admin_page(context: Context, actor: Actor, made: str | None = None) -> str:
    return render_template("tokens/admin.html", tokens=tokens.list_all_tokens(context, actor), made=made)


@blueprint.post("/admin/tokens", on_error=admin_page)
def create_for_site(context: Context, actor: Actor) -> ResponseReturnValue:
    made = tokens.create_admin_token(context, _name(), maker=actor, days=_days())
    return admin_page(context, actor, made), 201


@blueprint.post("/admin/tokens/<int:token_id>/revoke", on_error=admin_page)
def revoke_any(context: Context, actor: Actor, token_id: int) -> ResponseReturnValue:
    tokens.revoke_any_token(context, actor, token_id)
    return redirect_to(".admin_page", _REVOKED)


def _name() -> str:
    return request.form.get("name", "")


def _days() -> int | None:
    """What is no number is refused as 0 is, and never taken for "never"."""
    return None if request.form.get("days") == "never" else request.form.get("days", 0, type=int)


def _sign_in() -> str:
    return str(g.launch.token if "launch" in g else session.get("token", ""))
