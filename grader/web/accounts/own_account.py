"""A person's own name and password."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.accounts import own_account
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import remember, user

blueprint = Blueprint("own_account", __name__, url_prefix="/account")


@blueprint.get("")
def account_page() -> str:
    return render_template("accounts/account.html", account=own_account.get_account(context(), user()))


@blueprint.post("/name")
@on_error(account_page)
def rename() -> ResponseReturnValue:
    own_account.rename(context(), user(), request.form.get("name", ""))
    flash("Your name is saved.")
    return redirect(url_for(".account_page"), 303)


@blueprint.post("/password")
@on_error(account_page)
def change_password() -> ResponseReturnValue:
    passwords = {field: request.form.get(field, "") for field in ("current", "password")}
    own_account.change_password(context(), user(), address=request.remote_addr or "", **passwords)
    remember(user())
    flash("Your password is changed, and you are signed out everywhere else.")
    return redirect(url_for(".account_page"), 303)
