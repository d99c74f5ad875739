"""The REST API, as commands reach it from any system."""

import os
from typing import Any
from urllib.parse import quote

import click
import httpx

from grader.engine.model.rendering import printable

url_option = click.option(
    "--url",
    envvar="GRADER_URL",
    default="http://127.0.0.1:8000",
    show_default=True,
    show_envvar=True,
    help="The server.",
)
_TIMEOUT = httpx.Timeout(180, connect=10)  # longer than the server gives a build
_MAX_PAUSE_SECONDS = 60


class ServerError(click.ClickException):
    """`problem` is the server's own account of it, if there is one. An outage `may_pass`."""

    exit_code = 2

    def __init__(self, message: str, problem: dict[str, Any] | None = None, may_pass: bool = False) -> None:
        super().__init__(printable(message))
        self.problem, self.may_pass = problem or {}, may_pass


class Client:
    def __init__(self, url: str) -> None:
        self.url = url.strip().rstrip("/").removesuffix("/api/v1")
        self.pause = 0  # the seconds that the last answer asked us to wait
        self._token = os.environ.get("GRADER_TOKEN", "").strip()
        if not self.url.lower().startswith(("http://", "https://")):
            raise ServerError("Give the server's address in full, starting with https:// or http://.")
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise ServerError("Set GRADER_TOKEN to an API token of the server.")

    def send(self, method: str, *path: str, **options: Any) -> Any:
        """The answer's JSON. `options` are those of httpx.request."""
        address = "/".join([self.url, "api/v1", *(quote(os.fsencode(part), safe="") for part in path)])
        headers = {"Authorization": f"Bearer {self._token}", **options.pop("headers", {})}
        try:
            response = httpx.request(method, address, headers=headers, timeout=_TIMEOUT, **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            message = f"There was no answer from {self.url}: {error}. Check --url."
            raise ServerError(message, may_pass=isinstance(error, httpx.TransportError)) from None
        asked, may_pass = response.headers.get("Retry-After", ""), response.is_server_error
        self.pause = min(int(asked), _MAX_PAUSE_SECONDS) if asked.isdecimal() else 0
        media_type = response.headers.get("Content-Type", "").partition(";")[0]
        if response.is_success and media_type == "application/json":
            return response.json()
        if media_type == "application/problem+json":
            raise ServerError(str(response.json().get("detail")), response.json(), may_pass)
        # A redirect is not followed, since it could take the token and the answers anywhere.
        cause = (
            f"It points to {response.headers['Location']}."
            if response.has_redirect_location
            else "That is not grader's API."
        )
        status = f"{response.status_code} {response.reason_phrase}"
        raise ServerError(f"{self.url} answered {status}. {cause}", may_pass=may_pass)
