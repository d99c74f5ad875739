"""What every API request must have: a token and, with a POST, a JSON object."""

from typing import NoReturn, cast

from flask import Request, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from grader.doors import context
from grader.services.access import Actor
from grader.services.tokens import actor_for_token


def authenticate() -> None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise _unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
    g.caller = actor_for_token(context(), token.strip())
    if not g.caller:
        raise _unauthorized("This token is not valid.")


def caller() -> Actor:
    return cast(Actor, g.caller)


class JsonRequest(Request):
    def on_json_loading_failed(self, error: ValueError | None) -> NoReturn:
        """Flask's own refusal gives the cause only when debugging."""
        raise BadRequest(f"The body is not valid JSON: {error}.")


def require_json_object() -> None:
    if request.method != "POST":
        return
    try:
        body = request.get_json(force=True)  # Flask keeps it for the schema.
    except RecursionError:
        raise BadRequest("The body's JSON is nested too deeply.") from None
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")


def _unauthorized(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))
