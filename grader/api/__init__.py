"""The REST API. Any module here with a `blueprint` is part of it."""

import importlib
import pkgutil
from functools import partial

from apiflask import APIBlueprint, APIFlask
from flask.json.provider import DefaultJSONProvider

from grader.api import openapi, problems
from grader.api.operations import Operations
from grader.api.requests import JsonRequest, authenticate

PREFIX = "/api/v1"

_parts: list[Operations] = [
    found
    for module in pkgutil.iter_modules(__path__)
    if (found := getattr(importlib.import_module(f"{__name__}.{module.name}"), "blueprint", None))
]
_v1 = APIBlueprint("api", __name__, url_prefix=PREFIX, enable_openapi=False)
_v1.before_request(authenticate)
_v1.register_error_handler(problems.BadFields, problems.bad_fields)
for _part in _parts:
    _v1.register_blueprint(_part)


class _Json(DefaultJSONProvider):
    sort_keys = False  # A case's inputs come in the order that its author gave them.


def install(app: APIFlask) -> None:
    app.json = _Json(app)
    app.request_class = JsonRequest
    app.config["OPENAPI_VERSION"] = "3.1.0"  # the dialect of JSON Schema that pydantic writes
    app.spec_processor(partial(openapi.complete, parts=_parts, prefix=PREFIX))
    app.register_blueprint(_v1)
