"""What the pages and the API share: the way to the services, and what a refusal means in HTTP."""

from dataclasses import dataclass, field
from typing import cast

from flask import current_app, request
from werkzeug.exceptions import HTTPException

from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.core import errors
from grader.services.core.context import Context

# Code within its limit must always arrive, to be judged by its own size. On the way a byte can
# become six: a line break is %0D%0A in a form, and a control character is \u0001 in JSON.
MAX_REQUEST_BYTES = 16 * MAX_SOURCE_BYTES
OUTAGE_RETRY_SECONDS = 5

_STATUS_OF_ERROR = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.Throttled: 429,
    errors.DatabaseUnavailable: 503,
}
_PLAINER_MESSAGES = {
    404: "There is nothing at this address.",
    500: "Something went wrong on our side. Please try again.",
}


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str
    fields: dict[str, str] = field(default_factory=dict)  # what is wrong with each
    headers: dict[str, str] = field(default_factory=dict)


def context() -> Context:
    return cast(Context, current_app.extensions["grader"])


def site_url(path: str = "") -> str:
    """For a link that is passed on."""
    return (context().settings.base_url or request.host_url.rstrip("/")) + path


def http_error(error: errors.ServiceError | HTTPException) -> HttpError:
    if isinstance(error, HTTPException):
        status = error.code or 500
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
        message = _too_large() if status == 413 else _PLAINER_MESSAGES.get(status, error.description)
        return HttpError(status, message or error.name, {}, headers)
    status = _STATUS_OF_ERROR[type(error)]
    if isinstance(error, errors.Invalid):
        return HttpError(status, str(error), fields={error.field: str(error)})
    if isinstance(error, errors.Throttled):
        return HttpError(status, str(error), headers={"Retry-After": str(error.seconds)})
    if isinstance(error, errors.DatabaseUnavailable):
        current_app.logger.error("The database is not available: %s", error.cause)
        return HttpError(status, str(error), headers={"Retry-After": str(OUTAGE_RETRY_SECONDS)})
    return HttpError(status, str(error))


def _too_large() -> str:
    """An upload may have a limit of its own, and a form has others, on its fields."""
    limit = request.max_content_length or MAX_REQUEST_BYTES
    if request.content_length and request.content_length <= limit:
        return "The form has too many fields, or one that is too long."
    return f"What you sent is larger than {limit // 2**20} MiB, which is the most that this address takes."
