"""The administrator's pages of accounts."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.accounts import administration, resets
from grader.services.accounts.links import Link
from grader.services.courses import course_admin
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.app_template_global()
def may_create_courses() -> bool:
    return course_admin.may_create_courses(context(), user())


@blueprint.get("")
def users_page() -> str:
    search, after = request.args.get("q", ""), request.args.get("after", "")
    page = administration.list_users(
        context(), user(), search=search, admins="admins" in request.args, after=after
    )
    return render_template("accounts/admin_users.html", page=page, search=search)


@blueprint.get("/users/<int:user_id>")
def user_page(user_id: int, link: Link | None = None) -> str:
    account, places = administration.get_user(context(), user(), user_id)
    return render_template("accounts/admin_user.html", account=account, places=places, link=link)


@blueprint.post("/users/<int:user_id>/reset")
@on_error(user_page)
def issue_reset(user_id: int) -> str:
    return user_page(user_id, resets.issue_for_user(context(), user(), user_id))


@blueprint.post("/users/<int:user_id>/admin")
@on_error(user_page)
def set_admin(user_id: int) -> ResponseReturnValue:
    is_admin = request.form.get("is_admin") == "yes"
    administration.set_admin(context(), user(), user_id, is_admin)
    flash(f"The account is {'now' if is_admin else 'no longer'} an administrator\u2019s.")
    if user_id == user().user_id:
        return redirect(url_for("pages.courses.index"), 303)
    return redirect(url_for(".user_page", user_id=user_id), 303)


@blueprint.post("/users/<int:user_id>/creator")
@on_error(user_page)
def set_creates_courses(user_id: int) -> ResponseReturnValue:
    creates_courses = request.form.get("creates_courses") == "yes"
    administration.set_creates_courses(context(), user(), user_id, creates_courses)
    flash(f"The account may {'now' if creates_courses else 'no longer'} create courses.")
    return redirect(url_for(".user_page", user_id=user_id), 303)


@blueprint.post("/users/<int:user_id>/delete")
@on_error(user_page)
def delete_user(user_id: int) -> ResponseReturnValue:
    administration.delete_user(context(), user(), user_id)
    flash("The account is deleted.")
    return redirect(url_for(".users_page"), 303)
