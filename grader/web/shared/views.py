"""Declaring a page's view, and leaving it for another page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, current_app, flash, redirect, request, url_for
from werkzeug import Response

from grader.handlers import call_handler, current_context
from grader.web.shared import repeats
from grader.web.shared.visitor import user


class Pages(Blueprint):
    """Its views get the arguments that they declare, as `call_handler` describes.

    A form's route may name an `on_error` view, which shows the form again after any error. A form that
    is sent twice reaches its view once, as `repeats` describes.
    """

    def add_url_rule(self, rule: str, endpoint: str | None, view: Any, **options: Any) -> None:  # type: ignore[override]
        @wraps(view)
        def respond(**_address: object) -> Any:
            return repeats.once(lambda: call_view(view))

        vars(respond)["on_error"] = options.pop("on_error", None)
        super().add_url_rule(rule, endpoint, respond, **options)


def call_view(view: Callable[..., Any]) -> Any:
    return call_handler(view, request.view_args or {}, current_context(), user)


def redirect_to(endpoint: str, notice: str | None = None, **values: Any) -> Response:
    if notice:
        flash(notice)
    return redirect(url_for(endpoint, **values), 303)


def inherit_address(endpoint: str, values: dict[str, Any]) -> None:
    """With this, `url_for` takes what it is not given, such as the course, from this page's address."""
    for name, value in (request.view_args or {}).items() if request else ():
        if name not in values and current_app.url_map.is_endpoint_expecting(endpoint, name):
            values[name] = value
