"""What a person sees when a request is refused: their own form again, wherever that can be done."""

from contextlib import suppress

from flask import current_app, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.handlers import HttpError, http_error
from grader.services.core.errors import ServiceError
from grader.services.core.idempotency import ResponseLost, StillRunning
from grader.web.shared import form_tokens, fragments
from grader.web.shared.views import call_view, redirect_to

_TITLES = {
    400: "That did not go through",
    403: "Not allowed",
    404: "Not found",
    413: "Too large",
    429: "Not so fast",
    500: "Something went wrong",
    503: "Back in a moment",
}


def not_yours_page(refusal: Exception) -> ResponseReturnValue:
    error = http_error(refusal)
    if fragments.wanted():
        return error_page(error)
    g.error = error
    return render_template("shared/not_yours.html", launched=form_tokens.is_launched()), error.status


def already_sent_page(reason: ResponseLost | StillRunning) -> ResponseReturnValue:
    """Without the form, which would do it a second time."""
    return render_template("shared/already_sent.html", lost=isinstance(reason, ResponseLost)), 409


def error_page(error: HttpError) -> ResponseReturnValue:
    if fragments.wanted():
        return (error.message, error.status, error.headers | {"Content-Type": "text/plain; charset=utf-8"})
    g.error = error
    if page := getattr(current_app.view_functions.get(request.endpoint or ""), "on_error", None):
        # The page may be out of reach too, or the form too large to have been read.
        with suppress(ServiceError, HTTPException):
            return call_view(page), error.status, error.headers
        if "user" in g and not g.user and error.status in (400, 401):
            # The browser still holds the form. Sent again with its old token, it is shown and not saved.
            return render_template("shared/signed_out.html"), error.status, error.headers
    if error.status == 401:
        # A button's address may have no page to come back to.
        back = None if request.method == "POST" else request.full_path.rstrip("?")
        return redirect_to("pages.accounts.sign_in_page", next=back)
    title = _TITLES.get(error.status, _TITLES[400])
    return render_template("shared/error.html", title=title), error.status, error.headers
