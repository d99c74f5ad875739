"""The OpenAPI file as a page, for anyone to read."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from flask import current_app, render_template, url_for
from markupsafe import Markup, escape

from grader.handlers import site_url
from grader.web.shared.views import Pages

blueprint = Pages("api_docs", __name__)

_LIMITS = {
    "minimum": "At least {}.",
    "exclusiveMinimum": "More than {}.",
    "maximum": "At most {}.",
    "exclusiveMaximum": "Less than {}.",
    "maxLength": "Up to {} characters.",
    "maxItems": "Up to {} items.",
    "default": "Default: `{}`.",
}


@dataclass(frozen=True)
class Field:
    name: str
    type: Markup
    is_required: bool
    description: str  # Markdown
    place: str | None = None  # of a parameter


@dataclass(frozen=True)
class Content:
    media_type: str
    type: Markup
    fields: list[Field]


@dataclass(frozen=True)
class DocumentedOperation:
    id: str
    method: str
    path: str
    summary: str
    description: str
    parameters: list[Field]
    bodies: list[Content]
    answers: list[tuple[str, str, list[Content]]]  # a status, what it means, and what comes with it


@blueprint.get("/api/docs")
def docs_page() -> str:
    app = current_app
    if "api_docs" not in app.extensions:  # It is long, and the same for everyone.
        spec = cast(dict[str, Any], app.view_functions["openapi.spec"]())
        shapes = spec["components"]["schemas"]
        app.extensions["api_docs"] = render_template(
            "api_docs/_reference.html",
            info=spec["info"],
            tags=_by_tag(spec),
            shapes=[
                (name, shape, _type(shape), _fields(shape, shapes)) for name, shape in sorted(shapes.items())
            ],
            spec_path=url_for("openapi.spec"),
        )
    return render_template(
        "api_docs/api_docs.html", reference=Markup(app.extensions["api_docs"]), site=site_url()
    )


def _by_tag(spec: dict[str, Any]) -> dict[str, list[DocumentedOperation]]:
    tags: dict[str, list[DocumentedOperation]] = {tag["name"]: [] for tag in spec.get("tags", [])}
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            tag = operation.get("tags", ["Other"])[0]
            tags.setdefault(tag, []).append(
                _operation(method, path, operation, spec["components"]["schemas"])
            )
    return {tag: operations for tag, operations in tags.items() if operations}


def _operation(
    method: str, path: str, operation: dict[str, Any], shapes: dict[str, Any]
) -> DocumentedOperation:
    def contents(holder: dict[str, Any]) -> list[Content]:
        schemas = {kind: media.get("schema", {}) for kind, media in holder.get("content", {}).items()}
        return [Content(kind, _type(schema), _fields(schema, shapes)) for kind, schema in schemas.items()]

    parameters = [
        Field(
            each["name"],
            _type(each["schema"]),
            each.get("required", False),
            _words(each | each["schema"]),
            each["in"],
        )
        for each in operation.get("parameters", [])
    ]
    return DocumentedOperation(
        id=operation["operationId"],
        method=method.upper(),
        path=path,
        summary=operation["summary"],
        description=operation.get("description", ""),
        parameters=parameters,
        bodies=contents(operation.get("requestBody", {})),
        answers=[
            (str(status), response["description"], contents(response))
            for status, response in sorted(operation["responses"].items(), key=lambda pair: str(pair[0]))
        ],
    )


def _fields(schema: dict[str, Any], shapes: dict[str, Any]) -> list[Field]:
    if "$ref" in schema:
        schema = shapes[_name(schema)]
    return [
        Field(name, _type(field), name in schema.get("required", ()), _words(field))
        for name, field in schema.get("properties", {}).items()
    ]


def _name(schema: dict[str, Any]) -> str:
    return str(schema["$ref"].rpartition("/")[2])


def _type(schema: Any) -> Markup:
    if not isinstance(schema, dict) or not schema:
        return Markup("any")
    if "$ref" in schema:
        return Markup('<a href="#shape-{0}">{0}</a>').format(_name(schema))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return Markup(" or ").join(map(_type, choices))
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return Markup(" | ").join(map(json.dumps, values))
    if schema.get("type") == "array":
        return Markup("list of {}").format(_type(schema.get("items")))
    if isinstance(schema.get("additionalProperties"), dict):
        return Markup("map to {}").format(_type(schema["additionalProperties"]))
    return escape(schema.get("format") or schema.get("type", "any"))


def _words(schema: dict[str, Any]) -> str:
    return " ".join([schema.get("description", ""), *_limits(schema)]).strip()


def _limits(schema: dict[str, Any]) -> Iterator[str]:
    for part in (*schema.get("anyOf", ()), schema):
        for key, words in _LIMITS.items():
            if part.get(key) not in (None, "", [], {}):
                yield words.format(json.dumps(part[key]).removesuffix(".0"))
