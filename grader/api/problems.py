"""Errors as RFC 9457 describes them."""

from typing import Any, cast

from apiflask import HTTPError
from flask import Response, jsonify
from pydantic import BaseModel, Field
from werkzeug.http import HTTP_STATUS_CODES

from grader.doors import Refusal

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: dict[str, str] = Field({}, description="What is wrong with each field that is at fault.")


def problem(refusal: Refusal) -> Response:
    body = Problem(
        title=HTTP_STATUS_CODES[refusal.status],
        status=refusal.status,
        detail=refusal.message,
        errors=refusal.fields,
    )
    response = jsonify(body.model_dump())
    response.status_code = refusal.status
    response.content_type = MEDIA_TYPE
    response.headers.update(refusal.headers)
    return response


def invalid_fields(error: HTTPError) -> Response:
    """APIFlask gives the messages by part of the request, then by field."""
    parts = cast(dict[str, dict[str, list[str]]], error.detail)
    fields = {name: f"{messages[0]}." for part in parts.values() for name, messages in part.items()}
    detail = " ".join(f"{name}: {message}" for name, message in fields.items())
    return problem(Refusal(error.status_code, detail, fields))


def documented(*statuses: int) -> dict[int, Any]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": HTTP_STATUS_CODES[status], "content": content} for status in statuses}
