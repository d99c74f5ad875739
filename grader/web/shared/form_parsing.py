"""Reading a form in memory that is in proportion to its size."""

import re
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from flask import Request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser

MAX_FIELDS = 20_000  # The largest forms have a field or two for each student or exercise.
_PIECE = re.compile(rb".{1,8192}[^%]*", re.DOTALL)  # It never ends within an escape.


class _FormParser(FormDataParser):
    """Werkzeug limits the fields only of a form with files."""

    def parse(self, stream: IO[bytes], mimetype: str, *arguments: Any, **options: Any) -> Any:
        if mimetype != "application/x-www-form-urlencoded":
            return super().parse(stream, mimetype, *arguments, **options)
        body = stream.read()
        if body.count(b"&") >= MAX_FIELDS:
            raise RequestEntityTooLarge
        fields = (field.partition(b"=") for field in body.split(b"&") if field)
        return stream, self.cls([(_unquote(name), _unquote(value)) for name, _, value in fields]), self.cls()


class FormRequest(Request):
    form_data_parser_class = _FormParser


def _unquote(quoted: bytes) -> str:
    """In pieces, since the standard library takes 170 bytes for each escape."""
    pieces = _PIECE.findall(quoted.replace(b"+", b" "))
    return b"".join(map(unquote_to_bytes, pieces)).decode(errors="werkzeug.url_quote")
