"""The REST API, and the health check."""

from typing import Any

from apiflask import APIBlueprint, APIFlask, HTTPError
from flask.json.provider import DefaultJSONProvider

from grader.api import exercises, problems, submissions
from grader.api.requests import JsonRequest, authenticate, require_json_object
from grader.doors import context

PREFIX = "/api/v1"

_v1 = APIBlueprint("api", __name__, url_prefix=PREFIX)
_v1.before_request(authenticate)
_v1.before_request(require_json_object)
_v1.register_blueprint(submissions.blueprint)
_v1.register_blueprint(exercises.blueprint)

_health = APIBlueprint("health", __name__, enable_openapi=False)


@_health.get("/healthz")
def healthz() -> dict[str, str]:
    context().check_database()
    return {"status": "ok"}


class _Json(DefaultJSONProvider):
    sort_keys = False  # A case's inputs come in the order that its author gave them.


def install(app: APIFlask) -> None:
    app.json = _Json(app)
    app.request_class = JsonRequest
    app.config.update(
        OPENAPI_VERSION="3.1.0",  # the dialect of JSON Schema that pydantic writes
        # These would describe APIFlask's own form of error.
        AUTO_404_RESPONSE=False,
        AUTO_VALIDATION_ERROR_RESPONSE=False,
    )
    app.register_error_handler(HTTPError, problems.invalid_fields)
    app.spec_processor(_complete_spec)
    app.register_blueprint(_v1)
    app.register_blueprint(_health)


def _complete_spec(spec: Any) -> Any:
    spec["components"]["schemas"]["Problem"] = problems.Problem.model_json_schema(mode="serialization")
    exercises.complete_spec(spec, PREFIX)
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    spec["security"] = [{"token": []}]
    return spec
