"""The hidden token of every form: whom it was made for, which showing of it this is, and proof of both.

The proof is tied to this browser's sign-in, so no other site can make one.
"""

from contextlib import suppress

from flask import Response, after_this_request, current_app, g, request, session
from itsdangerous import TimestampSigner
from werkzeug.exceptions import HTTPException

from grader.services.accounts.accounts import SESSION_LIFETIME
from grader.services.core.text import new_token
from grader.web.shared import lms_sign_ins

_LAUNCHED = "lms:"


def make(for_anyone: bool = False) -> str:
    """A form that is handed back stays its first owner's, whoever is signed in by then."""
    visitor = str(g.user.user_id) if g.get("user") else ""
    made_for = (owner() if "error" in g and not for_anyone else "") or visitor
    if "launch" not in g:
        return _signer(_browser_secret()).sign(f"{'' if for_anyone else made_for}.{new_token()}").decode()
    if not visitor or made_for != visitor:
        return sent()  # A launch's cookie only claims its person, so we sign for none but a live sign-in.
    return _signer(g.launch.person).sign(f"{_LAUNCHED}{visitor}.{new_token()}").decode()


def sent() -> str:
    with suppress(HTTPException):  # The form may be too large to read.
        return request.form.get("csrf_token", "")
    return ""


def owner() -> str:
    """The id of the account that the form was made for, if any. It needs no proof, as it only restricts."""
    claimed = sent().removeprefix(_LAUNCHED).partition(".")[0]
    return claimed if claimed.isascii() and claimed.isdigit() else ""


def is_launched() -> bool:
    """Whether the form came from a page that an LMS launched, by its own account."""
    return sent().startswith(_LAUNCHED)


def is_from_this_browser() -> bool:
    if is_launched():  # It is tied to the person, so a page outlives a later launch of theirs.
        people = {each.person for each in lms_sign_ins.held()}
        secrets = [*people] if len(people) == 1 else []
    elif "token" in session:
        secrets = [session["token"]]
    else:
        secrets = [session.get("visit", ""), request.cookies.get(_spare_cookie(), "")]
    seconds = int(SESSION_LIFETIME.total_seconds())
    return sent().isascii() and any(_signer(each).validate(sent(), seconds) for each in secrets if each)


def _browser_secret() -> str:
    """A POST from another site comes without our cookie, and to set a new one would sign the person out.

    It looks just like a POST whose cookie has expired, which needs a form that works: both get a spare.
    """
    if secret := session.get("token") or session.get("visit") or g.get("spare_secret"):
        return str(secret)
    if request.method != "POST":
        return str(session.setdefault("visit", new_token()))
    spare = g.spare_secret = request.cookies.get(_spare_cookie()) or new_token()

    @after_this_request
    def set_spare(response: Response) -> Response:
        secure = current_app.session_interface.get_cookie_secure(current_app)
        response.set_cookie(_spare_cookie(), spare, secure=secure, httponly=True, samesite="Lax")
        return response

    return spare


def _spare_cookie() -> str:
    return f"{current_app.session_interface.get_cookie_name(current_app)}-form"


def _signer(secret: str) -> TimestampSigner:
    return TimestampSigner(current_app.config["SECRET_KEY"], salt=f"form:{secret}", key_derivation="hmac")
