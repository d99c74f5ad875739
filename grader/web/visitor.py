"""Who is at the browser, and whether a form is really theirs."""

from flask import g, request, session
from flask_wtf.csrf import validate_csrf
from werkzeug.exceptions import BadRequest, Unauthorized
from wtforms import ValidationError

from grader.doors import context
from grader.services import accounts
from grader.services.access import Actor


def admit() -> None:
    """Runs before every page. `g.user` stays unset if the database cannot say who this is."""
    token = session.get("token")
    g.user = accounts.actor_for_session(context(), token) if token else None
    if request.method != "POST":
        return
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        raise BadRequest("The form had expired, or cookies are turned off. Please send it again.") from None


def user() -> Actor:
    signed_in: Actor | None = g.user
    if not signed_in:
        raise Unauthorized("You are no longer signed in.")
    return signed_in


def sign_in_from_form() -> None:
    email, password = request.form.get("email", ""), request.form.get("password", "")
    remember(accounts.sign_in(context(), email, password, request.remote_addr or ""))


def remember(actor: Actor) -> None:
    token = accounts.start_session(context(), actor)
    forget()
    session["token"] = token
    g.user = actor


def forget() -> None:
    if token := session.get("token"):
        accounts.end_session(context(), token)
    # The CSRF token goes too, since someone else may have known it.
    session.clear()
    g.pop("csrf_token", None)
