"""Being shown in an LMS's frame: who may do that, and the cookies that work there."""

import re
from contextlib import suppress
from datetime import timedelta

from flask import Response, after_this_request, current_app, g, request

from grader.handlers import current_context
from grader.services.core.errors import DatabaseUnavailable
from grader.services.lti.lti_platforms import frame_origins

HANDSHAKE = "pages.handshake"  # the blueprint that LMSs call
_NAME = re.compile(r"[a-z0-9-]+")


def is_framed() -> bool:
    return request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")


def ancestors(response: Response) -> str:
    """Registered platforms may frame what they launched, and our explanations of why they cannot."""
    is_theirs = "launch" in g or request.blueprint == HANDSHAKE or (is_framed() and not g.get("user"))
    if response.mimetype != "text/html" or "X-Fragment" in request.headers or not is_theirs:
        return "'none'"
    # In an outage the last list serves, so that the page that hands back a student's code is seen.
    if response.status_code != 503:
        with suppress(DatabaseUnavailable):
            current_app.extensions["frame_origins"] = frame_origins(current_context())
    origins = [*current_app.extensions.get("frame_origins", ()), *g.get("invited_origins", ())]
    return " ".join(origins) or "'none'"


def form_action() -> str:
    return " ".join(["'self'", *g.get("form_origins", ())])


def cookie_name(name: str) -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-lms-{name}"


def cookies(prefix: str) -> dict[str, str]:
    """Ours whose names start so, by the rest of the name. Browsers send the oldest first."""
    start = cookie_name(prefix)
    found = {
        name.removeprefix(start): value for name, value in request.cookies.items() if name.startswith(start)
    }
    return {name: value for name, value in found.items() if _NAME.fullmatch(name)}


def set_cookie(name: str, value: str, life: timedelta | None = None) -> None:
    """Browsers keep it apart for each site that frames us. With no `life`, it lasts until they close."""

    @after_this_request
    def add(response: Response) -> Response:
        response.set_cookie(
            cookie_name(name), value, life, secure=True, httponly=True, samesite="None", partitioned=True
        )
        return response


def drop_cookie(name: str) -> None:
    set_cookie(name, "", timedelta(0))
