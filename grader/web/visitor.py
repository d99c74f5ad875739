"""Who is at the browser, and whether a form is really theirs."""

from hmac import compare_digest

from flask import Response, after_this_request, current_app, g, request, session
from flask_wtf.csrf import generate_csrf, validate_csrf
from werkzeug.exceptions import BadRequest, Unauthorized
from wtforms import ValidationError

from grader.doors import context
from grader.services import accounts
from grader.services.access import Actor
from grader.services.text import digest, new_token


def admit() -> None:
    """Runs before every page. `g.user` stays unset if the database cannot say who this is."""
    token = session.get("token")
    g.user = accounts.actor_for_session(context(), token) if token else None
    if request.method != "POST" or (not token and _has_spare_token()):
        return
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        raise BadRequest("The form had expired, or cookies are turned off. Please send it again.") from None


def form_token() -> str:
    """A POST from another site comes without our cookie, and to set a new one would sign the person out.

    It looks just like a POST whose cookie has expired, which needs a form that works: both get a spare.
    """
    if request.method != "POST" or session:
        return str(generate_csrf())
    token = request.cookies.get(_spare_cookie()) or new_token()

    @after_this_request
    def set_spare(response: Response) -> Response:
        secure = current_app.session_interface.get_cookie_secure(current_app)
        response.set_cookie(_spare_cookie(), token, secure=secure, httponly=True, samesite="Lax")
        return response

    return token


def _spare_cookie() -> str:
    return f"{current_app.session_interface.get_cookie_name(current_app)}-form"


def _has_spare_token() -> bool:
    spare = request.cookies.get(_spare_cookie())
    return bool(spare and compare_digest(digest(spare), digest(request.form.get("csrf_token", ""))))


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
