"""The header Idempotency-Key."""

from collections.abc import Callable

from flask import Response, request

from grader.api.framework.problems import problem
from grader.api.framework.requests import bearer_token
from grader.handlers import HttpError, current_context, pack_response, unpack_response
from grader.services.core import idempotency
from grader.services.core.context import Context
from grader.services.core.text import digest

ANSWER_LOST = "/problems/answer-lost"


def key() -> str:
    return request.headers.get("Idempotency-Key", "")


def once(respond: Callable[[Context], Response]) -> Response:
    try:
        given = idempotency.once(current_context(), _keyed(), lambda context: pack_response(respond(context)))
    except idempotency.ResponseLost as lost:
        return problem(HttpError(409, str(lost)), type=ANSWER_LOST)
    return unpack_response(given)


def check() -> None:
    idempotency.claim(current_context(), _keyed())


def _keyed() -> idempotency.IdempotencyKey:
    asked = digest(request.path, repr(sorted(request.args.items())), request.get_data())
    return idempotency.IdempotencyKey(bearer_token(), key(), asked)
