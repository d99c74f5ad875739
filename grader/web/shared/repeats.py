"""A form that is sent twice is acted on once, and both requests get the first one's response.

The form's token is the key. The database does not have it, and so cannot read a stored response.
"""

import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import msgpack
from flask import Response, current_app, g, request, session
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from grader.handlers import EXPECTED_ERRORS, current_context, pack_response, unpack_response
from grader.services.core import idempotency
from grader.services.core.context import Context
from grader.services.core.text import digest
from grader.web.shared import form_tokens, fragments, framing, lms_sign_ins

WAIT_SECONDS = 50.0  # Publishing can be slow, and proxies commonly give up after a minute.
# A download leaves its form on the screen, so a later press means what it says, such as "replace the links".
DOWNLOAD_REPEATS_FOR = timedelta(minutes=1)
_HAS_OWN_KEY = "pages.workbench.submit"


@dataclass(frozen=True)
class _Answer:
    response: bytes
    sign_in: str  # the token of the sign-in that it began, if any

    def pack(self) -> bytes:
        return zlib.compress(msgpack.packb([self.response, self.sign_in]), level=1)

    @classmethod
    def unpack(cls, packed: bytes) -> "_Answer":
        return cls(*msgpack.unpackb(zlib.decompress(packed)))

    def repeat(self) -> Response:
        session.modified = False  # The response has the cookies that count.
        return unpack_response(self.response)


def once(view: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
    if not _applies():
        return view()
    fresh: dict[bytes, Response] = {}

    def respond(context: Context) -> bytes:
        g.context = context
        try:
            response = current_app.make_response(view())
        finally:
            del g.context
        # A finished copy, with the cookies and the policy that are added after a view.
        finished = current_app.process_response(unpack_response(pack_response(response)))
        packed = _Answer(pack_response(finished), g.get("new_sign_in", "")).pack()
        fresh[packed] = response
        return packed

    # With the sender in the key, someone who has been signed out cannot fetch what they were shown.
    key = _key(str(g.user.user_id) if g.user and form_tokens.owner() else "")

    def answer() -> Response:
        given = idempotency.once(current_context(), key, respond, refusals=EXPECTED_ERRORS)
        return fresh.get(given) or _Answer.unpack(given).repeat()

    response = answer()
    if not fresh and "Content-Disposition" in response.headers:
        idempotency.free(current_context(), key, older_than=DOWNLOAD_REPEATS_FOR)
        return answer()
    return response


def answer_that_signed_in() -> Response | None:
    """A form that began a sign-in has outdated its own token, so its repeat would be refused.

    The repeat comes with the cookie from before, or with the new one.
    """
    if not _applies() or not form_tokens.sent():
        return None
    held = {session.get("token"), *(each.token for each in lms_sign_ins.held())}
    for sender in {form_tokens.owner(), ""}:
        if given := idempotency.earlier_response(current_context(), _key(sender)):
            answer = _Answer.unpack(given)
            if answer.sign_in and (answer.sign_in in held or form_tokens.is_from_this_browser()):
                return answer.repeat()
    return None


def _applies() -> bool:
    """A script sends one form many times on purpose, and an LMS's requests have proofs of their own."""
    is_exempt = fragments.wanted() or request.blueprint == framing.HANDSHAKE
    return request.method == "POST" and request.endpoint != _HAS_OWN_KEY and not is_exempt


def _key(sender: str) -> idempotency.IdempotencyKey:
    """It goes by the values, since a browser encodes a form with files differently each time."""
    fields = [part for field in request.form.items(multi=True) for part in field]
    files = [digest(name, *_describe(file)) for name, file in request.files.items(multi=True)]
    asked = digest(request.full_path, digest(*fields), *files)
    return idempotency.IdempotencyKey(
        form_tokens.sent(), f"form:{sender}", asked, is_reusable=True, wait_seconds=WAIT_SECONDS
    )


def _describe(file: FileStorage) -> tuple[str, str]:
    content = hashlib.sha256()
    file.stream.seek(0)
    while piece := file.stream.read(2**16):
        content.update(piece)
    file.stream.seek(0)
    return file.filename or "", content.hexdigest()
