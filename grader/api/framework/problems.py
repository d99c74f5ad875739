"""Errors as RFC 9457 describes them."""

from flask import Response, jsonify
from pydantic import Field
from werkzeug.http import HTTP_STATUS_CODES

from grader.api.framework.shapes import Answer
from grader.handlers import Refusal

MEDIA_TYPE = "application/problem+json"


class Problem(Answer):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: dict[str, str] = Field(description="What is wrong with each field that is at fault.")

    @classmethod
    def of(cls, refusal: Refusal) -> "Problem":
        title = HTTP_STATUS_CODES[refusal.status]
        return cls(title=title, status=refusal.status, detail=refusal.message, errors=refusal.fields)


class BadFields(Exception):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


def problem(refusal: Refusal, **more: object) -> Response:
    response = jsonify(Problem.of(refusal).model_dump() | more)
    response.status_code = refusal.status
    response.content_type = MEDIA_TYPE
    response.headers.update(refusal.headers)
    return response


def bad_fields(error: BadFields) -> Response:
    detail = " ".join(f"{name}: {message}" for name, message in error.fields.items())
    return problem(Refusal(422, detail, error.fields))
