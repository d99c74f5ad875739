"""Bodies that are files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from flask import request
from werkzeug.exceptions import BadRequest

_MAX_IN_MEMORY = 2**20


def sent_file() -> bytes:
    _refuse_a_form()
    return request.get_data()


@contextmanager
def sent_stream() -> Iterator[IO[bytes]]:
    """For a body that is too large for memory. The request then reads from this copy too."""
    _refuse_a_form()
    with SpooledTemporaryFile(_MAX_IN_MEMORY) as copy:
        shutil.copyfileobj(request.stream, copy, _MAX_IN_MEMORY)
        copy.seek(0)
        request.stream = copy
        yield copy


def _refuse_a_form() -> None:
    if request.mimetype == "multipart/form-data":  # A roster would gain a student from its boundary.
        raise BadRequest("Send the file itself as the body, as curl's --data-binary does, and not a form.")
