"""The header Idempotency-Key."""

from collections.abc import Callable

import msgpack
from flask import Response, request

from grader.api.framework.problems import problem
from grader.api.framework.requests import bearer_token
from grader.handlers import HttpError, current_context
from grader.services.core import idempotency
from grader.services.core.context import Context
from grader.services.core.text import digest

ANSWER_LOST = "/problems/answer-lost"


def key() -> str:
    return request.headers.get("Idempotency-Key", "")


def once(respond: Callable[[Context], Response]) -> Response:
    def packed(context: Context) -> bytes:
        response = respond(context)
        return bytes(msgpack.packb([response.get_data(), response.status_code, list(response.headers)]))

    try:
        given = idempotency.once(current_context(), _keyed(), packed)
    except idempotency.ResponseLost as lost:
        return problem(HttpError(409, str(lost)), type=ANSWER_LOST)
    body, status, headers = msgpack.unpackb(given, use_list=False)
    response = Response(status=status)
    response.set_data(body)
    response.headers.clear()
    response.headers.extend(headers)
    return response


def check() -> None:
    idempotency.claim(current_context(), _keyed())


def _keyed() -> idempotency.IdempotencyKey:
    asked = digest(request.path, repr(sorted(request.args.items())), request.get_data())
    return idempotency.IdempotencyKey(bearer_token(), key(), asked)
