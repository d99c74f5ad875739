"""Errors as RFC 9457 describes them."""

from flask import Response, jsonify
from pydantic import Field
from werkzeug.http import HTTP_STATUS_CODES

from grader.api.framework.shapes import ResponseBody
from grader.handlers import HttpError

MEDIA_TYPE = "application/problem+json"


class Problem(ResponseBody):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: dict[str, str] = Field(description="What is wrong with each field that is at fault.")

    @classmethod
    def of(cls, error: HttpError) -> "Problem":
        title = HTTP_STATUS_CODES[error.status]
        return cls(title=title, status=error.status, detail=error.message, errors=error.fields)


class BadFields(Exception):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


def problem(error: HttpError, **more: object) -> Response:
    if conflict := error.conflict:
        sides = [vars(each) | {"diff": each.diff} for each in conflict.differences]
        more |= {"revision": conflict.revision, "differences": sides}
    response = jsonify(Problem.of(error).model_dump() | more)
    response.status_code = error.status
    response.content_type = MEDIA_TYPE
    response.headers.update(error.headers)
    return response


def bad_fields(error: BadFields) -> Response:
    detail = " ".join(f"{name}: {message}" for name, message in error.fields.items())
    return problem(HttpError(422, detail, error.fields))
