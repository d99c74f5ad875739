"""The REST API, as `grader push` reaches it from any system."""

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


class ServerError(click.ClickException):
    """`problem` is the server's own account of it, if there is one."""

    exit_code = 2

    def __init__(self, message: str, problem: dict[str, Any] | None = None) -> None:
        super().__init__(printable(message))
        self.problem = problem or {}


def token() -> str:
    found = os.environ.get("GRADER_TOKEN", "").strip()
    if not (found and found.isascii() and found.isprintable()):
        raise ServerError("Set GRADER_TOKEN to an API token of the server.")
    return found


class Client:
    def __init__(self, url: str) -> None:
        self.url = url.strip().rstrip("/").removesuffix("/api/v1")
        self._token = token()
        if not self.url.lower().startswith(("http://", "https://")):
            raise ServerError("Give the server's address in full, starting with https:// or http://.")

    def send(self, method: str, *path: str, **options: Any) -> Any:
        """The answer's JSON. `options` are those of httpx.request."""
        address = "/".join([self.url, "api/v1", *(quote(os.fsencode(part), safe="") for part in path)])
        headers = {"Authorization": f"Bearer {self._token}", **options.pop("headers", {})}
        try:
            response = httpx.request(method, address, headers=headers, timeout=_TIMEOUT, **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            message = f"There was no answer from {self.url}: {error}. Check --url."
            raise ServerError(message) from None
        media_type = response.headers.get("Content-Type", "").partition(";")[0]
        if response.is_success and media_type == "application/json":
            return response.json()
        if media_type == "application/problem+json":
            raise ServerError(str(response.json().get("detail")), response.json())
        # A redirect is not followed, since it could take the token and the answers anywhere.
        cause = (
            f"It points to {response.headers['Location']}."
            if response.has_redirect_location
            else "That is not grader's API."
        )
        status = f"{response.status_code} {response.reason_phrase}"
        raise ServerError(f"{self.url} answered {status}. {cause}")
