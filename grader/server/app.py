"""The WSGI application: the pages and the API, behind one set of limits and headers."""

from typing import Any

from flask import Flask, Request, Response, g, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from flask.typing import ResponseReturnValue

from grader import api, web
from grader.api.framework.problems import problem
from grader.handlers import EXPECTED_ERRORS, MAX_REQUEST_BYTES, http_error
from grader.server import monitoring, proxy
from grader.services.accounts.tokens import secret_key
from grader.services.core.context import Context
from grader.web import pages
from grader.web.shared import framing
from grader.web.shared.errors import error_page

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' data:; script-src 'self'; "
    "connect-src 'self'; form-action {form_action}; base-uri 'none'; frame-ancestors {frame_ancestors}"
)
_HEADERS = {
    "Referrer-Policy": "no-referrer",  # Set-up and join links are secrets.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_for_programs(path: str) -> bool:
    return path.startswith("/api/") or path in ("/healthz", "/readyz", "/metrics")


class _FramedSessions(SecureCookieSessionInterface):
    """For notices in an LMS's frame, where the ordinary cookie cannot go. It never holds a sign-in."""

    salt = "framed-session"

    def get_cookie_name(self, app: Flask) -> str:
        return framing.cookie_name("notices")

    def get_cookie_secure(self, app: Flask) -> bool:
        return True

    def get_cookie_samesite(self, app: Flask) -> str:
        return "None"

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return True


class _Sessions(SecureCookieSessionInterface):
    _framed = _FramedSessions()

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if _is_for_programs(request.path):
            return None
        if self.get_cookie_name(app) in request.cookies:
            return super().open_session(app, request)
        return self._framed.open_session(app, request)

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        if "launch" in g and self.get_cookie_name(app) not in request.cookies:
            return self._framed.save_session(app, session, response)
        return super().save_session(app, session, response)

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or super().get_cookie_secure(app)


class _App(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """Flask would log the path, which for a set-up or join link is the secret."""
        route = {"method": request.method, "route": request.url_rule}
        self.logger.error("A request failed.", exc_info=exc_info, extra=route)


def create_app(context: Context) -> Flask:
    app = _App(web.__name__, template_folder=".")  # Templates stand beside their views.
    app.extensions["grader"] = context
    https = (context.settings.base_url or "").startswith("https:")
    app.config.update(
        SECRET_KEY=secret_key(context),
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        # With this prefix, a sibling host on the campus's domain cannot plant the cookie.
        SESSION_COOKIE_NAME="__Host-grader" if https else "grader",
        SESSION_COOKIE_SECURE=https,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    app.session_interface = _Sessions()
    for kind in EXPECTED_ERRORS:
        app.register_error_handler(kind, _show_error)
    app.after_request(_add_headers)
    pages.install(app)
    api.install(app)
    app.register_blueprint(monitoring.blueprint)
    if proxies := context.settings.trusted_proxies:
        app.wsgi_app = proxy.behind(proxies, app.wsgi_app)  # type: ignore[assignment]
    return app


def _show_error(error: Exception) -> ResponseReturnValue:
    return (problem if _is_for_programs(request.path) else error_page)(http_error(error))


def _add_headers(response: Response) -> Response:
    policy = _POLICY.format(form_action=framing.form_action(), frame_ancestors=framing.ancestors(response))
    response.headers.setdefault("Content-Security-Policy", policy)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
