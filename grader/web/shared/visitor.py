"""Who is at the browser, and whether a form is really theirs."""

from hmac import compare_digest

from flask import Response, after_this_request, current_app, g, request, session
from flask_wtf.csrf import generate_csrf, validate_csrf
from werkzeug.exceptions import BadRequest, ServiceUnavailable, Unauthorized
from wtforms import ValidationError

from grader.handlers import current_context
from grader.services.access.rights import Actor
from grader.services.accounts import accounts
from grader.services.core.errors import Forbidden
from grader.services.core.text import digest, new_token
from grader.web.shared import framing, lms_sign_ins

_OPEN_AGAIN = "You are no longer signed in here. Open this again from your course in the LMS."


def admit() -> None:
    """Runs before every page. `g.user` stays unset if only the database or an LMS could say who this is."""
    if request.blueprint == framing.HANDSHAKE:  # An LMS sends these, each with its own proof.
        g.user = None
        return
    token = session.get("token")
    if launch := lms_sign_ins.for_request(has_other_sign_in=bool(token)):
        g.launch = launch
        g.user = accounts.actor_for_session(current_context(), launch.token)
    else:
        # The ordinary sign-in is never for a frame, even that of an LMS on our own site.
        g.user = (
            accounts.actor_for_session(current_context(), token)
            if token and not framing.is_framed()
            else None
        )
    if not g.user and (framing.is_framed() or lms_sign_ins.made_the_form()):
        del g.user  # so that no page asks for a password, which would not help
        raise Forbidden(_OPEN_AGAIN)
    if launch and not g.user:
        lms_sign_ins.end(launch)
        del g.launch
    if request.method == "POST":
        _check_form(token)


def _check_form(token: str | None) -> None:
    is_sign_out = request.endpoint == "pages.accounts.sign_out"  # whose form is on pages of both kinds
    if ("launch" in g or is_sign_out) and lms_sign_ins.has_own_form_token():
        return
    if lms_sign_ins.made_the_form() or ("launch" in g and not is_sign_out):
        raise Forbidden(
            "This page is from an earlier sign-in. Copy your work, and open it again from the LMS."
        )
    if "launch" not in g and not token and _has_spare_token():
        return
    try:
        validate_csrf(request.form.get("csrf_token"))
    except ValidationError:
        raise BadRequest("The form had expired, or cookies are turned off. Please send it again.") from None


def form_token() -> str:
    """A POST from another site comes without our cookie, and to set a new one would sign the person out.

    It looks just like a POST whose cookie has expired, which needs a form that works: both get a spare.
    """
    if "launch" in g:
        return lms_sign_ins.form_token(g.launch)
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
    if "user" not in g:
        raise ServiceUnavailable("We could not tell who you are just now. Please try again.")
    signed_in: Actor | None = g.user
    if not signed_in:
        raise Unauthorized("You are no longer signed in.")
    return signed_in


def sign_in_from_form() -> None:
    email, password = request.form.get("email", ""), request.form.get("password", "")
    remember(accounts.sign_in(current_context(), email, password, request.remote_addr or ""))


def sign_in_again() -> None:
    """For a form that is handed back with a password field, since its sender had been signed out."""
    if not g.user and "password" in request.form:
        sign_in_from_form()


def remember(actor: Actor) -> None:
    token = accounts.start_session(current_context(), actor)
    forget()
    session["token"] = token
    g.user = actor


def forget() -> None:
    for launch in lms_sign_ins.held():
        lms_sign_ins.end(launch)
    g.pop("launch", None)
    if token := session.get("token"):
        accounts.end_session(current_context(), token)
    # The CSRF token goes too, since someone else may have known it.
    session.clear()
    g.pop("csrf_token", None)
