"""The OpenAPI file, made from the operations when it is first asked for."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema
from werkzeug.http import HTTP_STATUS_CODES

from grader.api.framework.operations import Operation, Operations
from grader.api.framework.problems import MEDIA_TYPE, Problem
from grader.api.framework.shapes import PERSON

_Mode = Literal["validation", "serialization"]
_Schemas = dict[tuple[type, _Mode], Any]

_VARIABLE = re.compile(r"<(?:(\w+):)?(\w+)>")
_IN_PATH = {"course": "The course's short name.", "slug": "The exercise's short name.", "person": PERSON}
_RIGHTS = {"any": "any right in the course", "admin": "an administrator's token"}
_REFUSALS = {
    400: "The body is not a JSON object.",
    401: "The token is missing, has expired or was revoked.",
    403: "The token lacks a right, or the course's rules do not allow this now.",
    404: "There is no such thing, or the token may not know of it.",
    409: "It does not fit how things stand, or its Idempotency-Key was used for another request.",
    413: "The request, or a field of it, is too large.",
    422: "A field or parameter is missing, unknown or not valid.",
    429: "It is too soon. Send it again after Retry-After seconds.",
    503: "The server cannot do this just now.",
}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A value of your own, such as a UUID. A repeat with it does nothing twice.",
    "schema": {"type": "string"},
}
_BYTES = {"type": "string", "format": "binary"}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # Generators would name a type after each.


def describe(parts: Sequence[Operations], prefix: str) -> dict[str, Any]:
    operations = [(part.title, operation) for part in parts for operation in part.operations]
    shapes = dict.fromkeys(used for _, operation in operations for used in _shapes(operation))
    schemas, shared = TypeAdapter.json_schemas(
        [(shape, mode, TypeAdapter(shape)) for shape, mode in shapes],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Untitled,
    )
    paths: dict[str, dict[str, Any]] = {}
    for tag, operation in operations:
        path = prefix + _VARIABLE.sub(r"{\2}", operation.rule)
        paths.setdefault(path, {})[operation.method.lower()] = _described(operation, tag, schemas)
    token = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",  # the dialect of JSON Schema that pydantic writes
        "info": {"title": "Grader", "version": version("solve-grader")},
        "servers": [{"url": "/"}],
        "tags": [{"name": tag} for tag in sorted({part.title for part in parts})],
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": {"token": token}},
        "security": [{"token": []}],
    }


def _shapes(operation: Operation) -> list[tuple[type, _Mode]]:
    sent = [shape for shape in (operation.body, *operation.takes) if isinstance(shape, type)]
    given = [shape for shape in (operation.gives, operation.problem, Problem) if shape]
    return [*((shape, "validation") for shape in sent), *((shape, "serialization") for shape in given)]


def _described(operation: Operation, tag: str, schemas: _Schemas) -> dict[str, Any]:
    summary, _, more = (inspect.getdoc(operation.function) or "").partition("\n\n")
    rights = " and ".join(_RIGHTS.get(right, f"the right `{right}`") for right in operation.needs)
    described = {
        "operationId": to_camel(operation.function.__name__),
        "summary": summary,
        "description": " ".join(f"{more} Needs {rights}.".split()),
        "tags": [tag],
        "x-rights": list(operation.needs),
        "parameters": _parameters(operation),
        "responses": _responses(operation, schemas),
    }
    if bodies := [operation.body] if operation.body else operation.takes:
        described["requestBody"] = {"required": True, "content": _content(bodies, "validation", schemas)}
    return described


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    parameters = [
        {"name": name, "in": "path", "required": True}
        | {"schema": {"type": "integer", "minimum": 0} if kind == "int" else {"type": "string"}}
        | ({"description": _IN_PATH[name]} if name in _IN_PATH else {})
        for kind, name in _VARIABLE.findall(operation.rule)
    ]
    query = operation.query.model_json_schema(schema_generator=_Untitled) if operation.query else {}
    for name, schema in query.get("properties", {}).items():
        parameter = {"name": name, "in": "query", "required": name in query.get("required", ())}
        if description := schema.pop("description", None):
            parameter["description"] = description
        is_optional = schema.get("default", ...) is None  # A query has no null: the parameter is left out.
        parameters.append(parameter | {"schema": schema["anyOf"][0] if is_optional else schema})
    return [*parameters, _KEY] if operation.method == "POST" else parameters


def _responses(operation: Operation, schemas: _Schemas) -> dict[str, Any]:
    success: dict[str, Any] = {"description": HTTP_STATUS_CODES[operation.status]}
    if given := [operation.gives] if operation.gives else operation.downloads:
        success["content"] = _content(given, "serialization", schemas)
    statuses = {401, 403, 404, 422, 503, *operation.refuses}
    statuses |= set() if operation.method == "GET" else {400, 413}
    statuses |= {409, 429} if operation.method == "POST" else set()
    responses = {str(operation.status): success}
    for status in sorted(statuses):
        schema = schemas[operation.problem if status == 422 else Problem, "serialization"]
        responses[str(status)] = {
            "description": _REFUSALS[status],
            "content": {MEDIA_TYPE: {"schema": schema}},
        }
    return responses


def _content(kinds: Sequence[type | str], mode: _Mode, schemas: _Schemas) -> dict[str, Any]:
    return dict(
        (kind, {"schema": _BYTES})
        if isinstance(kind, str)
        else ("application/json", {"schema": schemas[kind, mode]})
        for kind in kinds
    )
