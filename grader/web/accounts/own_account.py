"""A person's own name, email and password."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.rights import Actor
from grader.services.accounts import own_account
from grader.services.core.context import Context
from grader.web.shared.views import Pages, redirect_to
from grader.web.shared.visitor import remember

blueprint = Pages("own_account", __name__, url_prefix="/account")


@blueprint.get("")
def account_page(context: Context, actor: Actor) -> str:
    return render_template("accounts/account.html", account=own_account.get_account(context, actor))


@blueprint.post("/name", on_error=account_page)
def rename(context: Context, actor: Actor) -> ResponseReturnValue:
    own_account.rename(context, actor, request.form.get("name", ""))
    return redirect_to(".account_page", "Your name is saved.")


@blueprint.post("/email", on_error=account_page)
def change_email(context: Context, actor: Actor) -> ResponseReturnValue:
    email, password = request.form.get("email", ""), request.form.get("proof", "")
    own_account.change_email(
        context, actor, email=email, password=password, address=request.remote_addr or ""
    )
    return redirect_to(".account_page", "Your email is changed. Sign in with it from now on.")


@blueprint.post("/password", on_error=account_page)
def change_password(context: Context, actor: Actor) -> ResponseReturnValue:
    passwords = {field: request.form.get(field, "") for field in ("current", "password")}
    own_account.change_password(context, actor, address=request.remote_addr or "", **passwords)
    remember(actor)
    return redirect_to(".account_page", "Your password is changed, and you are signed out everywhere else.")
