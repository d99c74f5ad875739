"""An operation is declared once. Its checks, its response's shape and its OpenAPI entry all follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Literal, TypeVar

from flask import Blueprint, Response, jsonify, request
from pydantic import BaseModel, TypeAdapter

from grader.api.framework import retries
from grader.api.framework.problems import Problem
from grader.api.framework.requests import caller, read_body, read_query
from grader.api.framework.shapes import Query, RequestBody
from grader.handlers import call_handler, current_context
from grader.services.access.rights import Right
from grader.services.core.context import Context
from grader.services.core.errors import Invalid

Needs = Right | Literal["any", "admin"]
# What an Idempotency-Key does: the first response is given again, or else the function runs again and passes
# the key on to `submit`. "checked" first makes sure that the request is the same.
Repeats = Literal["replayed", "checked", "passed on"]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Operation:
    method: str
    rule: str
    function: Callable[..., Any]
    needs: tuple[Needs, ...]  # The services check them, and a test holds the two together.
    gives: type | None = None  # what the function's result is shown as, unless that is a Response
    status: int = 200
    refuses: tuple[int, ...] = ()  # beside the usual statuses
    takes: tuple[type[BaseModel] | str, ...] = ()  # for a body that the function reads: shapes or media types
    downloads: tuple[str, ...] = ()  # media types
    problem: type[Problem] = Problem  # of a 422
    repeats: Repeats = "replayed"
    fields: Mapping[str, str] = field(default_factory=dict)  # our names for the service's
    max_bytes: int | None = None  # of a body that may be larger than most

    @property
    def query(self) -> type[Query] | None:
        return self.function.__annotations__.get("query")

    @property
    def body(self) -> type[RequestBody] | None:
        return self.function.__annotations__.get("body")

    def __call__(self, **arguments: Any) -> Response:
        if self.max_bytes:
            request.max_content_length = self.max_bytes
        query = read_query(self.query or Query)
        if self.query:
            arguments["query"] = query
        if self.body:
            arguments["body"] = read_body(self.body)
        elif self.method != "GET" and not self.takes and request.get_data().strip():
            read_body(RequestBody)
        if self.method == "POST" and retries.key():
            if self.repeats == "replayed":
                return retries.once(partial(self._respond, arguments))
            if self.repeats == "checked":
                retries.check()
        return self._respond(arguments, current_context())

    def _respond(self, arguments: dict[str, Any], context: Context) -> Response:
        try:
            result = call_handler(self.function, arguments, context, caller)
        except Invalid as invalid:
            invalid.field = self.fields.get(invalid.field, invalid.field)
            raise
        if isinstance(result, Response):
            response = result
        elif self.gives:
            response = shown_as(self.gives, result)
        else:
            response = Response()
            del response.content_type
        if response.status_code != 304:  # A download may be one that the caller has already.
            response.status_code = self.status
        return response


def shown_as(shape: type, result: object) -> Response:
    adapter = _adapter(shape)
    return jsonify(adapter.dump_python(adapter.validate_python(result, from_attributes=True), mode="json"))


class Operations(Blueprint):
    """Those under one tag."""

    def __init__(self, import_name: str, title: str, under: str = "") -> None:
        super().__init__(import_name.rpartition(".")[2], import_name)
        self.title, self._under = title, under
        self.operations: list[Operation] = []

    def operation(self, route: str, *needs: Needs, **details: Any) -> Callable[[_Function], _Function]:
        """`route` is a method and a rule, and `details` are Operation's.

        The function's name gives the id, and its docstring the summary and description. Its arguments are
        those of `call_handler`, and `query` and `body`, whose annotations say what they must be.
        """
        method, _, rule = route.partition(" ")
        if not details.keys() & {"gives", "downloads"}:
            details.setdefault("status", 204)

        def declare(function: _Function) -> _Function:
            operation = Operation(method, self._under + rule, function, needs, **details)
            self.operations.append(operation)
            self.add_url_rule(operation.rule, function.__name__, partial(operation), methods=[method])
            return function

        return declare
