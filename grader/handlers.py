"""What the HTTP handlers of the pages and the API share: their arguments, and each error's status."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import msgpack
from flask import Response, current_app, g, request, send_file
from werkzeug.exceptions import HTTPException

from grader.engine.building.archive import MAX_ZIP_BYTES
from grader.engine.building.problems import BrokenExercise
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.engine.sandbox.faults import SandboxFault
from grader.services.access.course_access import CourseAccess, get_course
from grader.services.access.rights import Actor
from grader.services.core import errors
from grader.services.core.context import Context
from grader.services.core.revisions import EditConflict
from grader.services.exercises.downloads import Download
from grader.services.exercises.exercises import ExerciseAccess, find_exercise

# Code within its limit must always arrive, to be judged by its own size. On the way a byte can
# become six: a line break is %0D%0A in a form, and a control character is \u0001 in JSON.
MAX_REQUEST_BYTES = 16 * MAX_SOURCE_BYTES
MAX_UPLOAD_BYTES = MAX_ZIP_BYTES + MAX_REQUEST_BYTES  # The most that any address takes: an exercise.
OUTAGE_RETRY_SECONDS = 5

EXPECTED_ERRORS = (errors.ServiceError, HTTPException, BrokenExercise, SandboxFault)
_STATUS_OF_ERROR: dict[type, int] = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    BrokenExercise: 422,
    errors.Throttled: 429,
    errors.DatabaseUnavailable: 503,
}
_PLAINER_MESSAGES = {
    404: "There is nothing at this address.",
    500: "Something went wrong on our side. Please try again.",
}

_DOWNLOAD_POLICY = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:"

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str
    fields: dict[str, str] = field(default_factory=dict)  # what is wrong with each
    headers: dict[str, str] = field(default_factory=dict)
    conflict: EditConflict | None = None


def current_context() -> Context:
    """While a form is acted on, it is the copy that stores the form's key with the first change."""
    return cast(Context, g.get("context") or current_app.extensions["grader"])


def call_handler(
    handler: Callable[..., _Result], given: Mapping[str, Any], context: Context, actor: Callable[[], Actor]
) -> _Result:
    """Call a page's view or an API operation with the arguments that it declares.

    One annotated `Context`, `Actor`, `CourseAccess` or `ExerciseAccess` is looked up, from the `<course>`
    and `<slug>` of the address. Any other is taken from `given` by its name.
    """
    wanted = handler.__annotations__
    found: dict[object, object] = {Context: context}
    if Actor in wanted.values():
        found[Actor] = actor()
    if CourseAccess in wanted.values():
        found[CourseAccess] = get_course(context, actor(), given["course"])
    if ExerciseAccess in wanted.values():
        with context.reading() as session:
            found[ExerciseAccess] = find_exercise(session, context, actor(), given["course"], given["slug"])
    arguments = {name: given[name] for name in wanted if name in given}
    return handler(**arguments | {name: found[kind] for name, kind in wanted.items() if kind in found})


def site_url(path: str = "") -> str:
    """For a link that is passed on."""
    return (current_context().settings.base_url or request.host_url.rstrip("/")) + path


def attachment(content: str | Iterable[bytes], media_type: str, filename: str) -> Response:
    response = Response(content, mimetype=media_type)
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response


def send_download(download: Download) -> Response:
    """Only a picture is shown in the browser, and an SVG that is opened on its own can run no script."""
    size = download.file.seek(0, os.SEEK_END)
    download.file.seek(0)
    other_type = "application/zip" if download.name.endswith(".zip") else "application/octet-stream"
    response = send_file(
        download.file,
        download.picture_type or other_type,
        as_attachment=not download.picture_type,
        download_name=download.name,
        conditional=False,
        etag=download.digest,
    )
    response.content_length = size
    response.headers["Cache-Control"] = "private, no-cache"
    response.headers["Content-Security-Policy"] = _DOWNLOAD_POLICY
    response.make_conditional(request)
    return response


def pack_response(response: Response) -> bytes:
    response.direct_passthrough = False  # or a file's content could not be read
    return bytes(msgpack.packb([response.get_data(), response.status_code, list(response.headers)]))


def unpack_response(packed: bytes) -> Response:
    body, status, headers = msgpack.unpackb(packed, use_list=False)
    response = Response(body, status)
    response.headers.clear()
    response.headers.extend(headers)
    return response


def http_error(error: Exception) -> HttpError:
    if isinstance(error, HTTPException):
        status = error.code or 500
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
        message = _too_large() if status == 413 else _PLAINER_MESSAGES.get(status, error.description)
        return HttpError(status, message or error.name, {}, headers)
    if isinstance(error, SandboxFault):
        return HttpError(503, f"This server cannot check exercises just now. {error}")
    status = next((_STATUS_OF_ERROR[kind] for kind in type(error).__mro__ if kind in _STATUS_OF_ERROR), 0)
    if not status:
        raise error  # No handler should let it through, so it is logged as any fault of ours is.
    if isinstance(error, errors.Invalid):
        return HttpError(status, str(error), fields={error.field: str(error)})
    if isinstance(error, EditConflict):
        return HttpError(status, str(error), conflict=error)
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
