"""Errors as RFC 9457 describes them."""

from typing import Any

from flask import Response, jsonify
from pydantic import ConfigDict, Field
from werkzeug.http import HTTP_STATUS_CODES

from grader.api.framework.shapes import ResponseBody
from grader.handlers import HttpError

MEDIA_TYPE = "application/problem+json"


class Difference(ResponseBody):
    name: str = Field(description="Of a setting or a file.")
    theirs: str | None = Field(description="What is stored. Null is a side that lacks it.")
    yours: str | None
    diff: str = Field(description="Their lines start with -, and yours with +.")


def _only_in_a_conflict(description: str) -> Any:
    return Field(
        default=None,
        description=f"Only if an edit conflicts with another. {description}",
        exclude_if=lambda value: value is None,
    )


class Problem(ResponseBody):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    type: str
    title: str
    status: int
    detail: str
    errors: dict[str, str] = Field(description="What is wrong with each field that is at fault.")
    revision: str | None = _only_in_a_conflict("Send it with your edit to replace theirs.")
    differences: list[Difference] | None = _only_in_a_conflict("Both sides.")

    @classmethod
    def of(cls, error: HttpError) -> "Problem":
        conflict = error.conflict
        return cls(
            type="about:blank",
            title=HTTP_STATUS_CODES[error.status],
            status=error.status,
            detail=error.message,
            errors=error.fields,
            revision=conflict.revision if conflict else None,
            differences=list(map(Difference.model_validate, conflict.differences)) if conflict else None,
        )


class BadFields(Exception):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


def problem(error: HttpError, **more: object) -> Response:
    response = jsonify(Problem.of(error).model_dump() | more)
    response.status_code = error.status
    response.content_type = MEDIA_TYPE
    response.headers.update(error.headers)
    return response


def bad_fields(error: BadFields) -> Response:
    detail = " ".join(f"{name}: {message}" for name, message in error.fields.items())
    return problem(HttpError(422, detail, error.fields))
