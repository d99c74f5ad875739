"""Files within JSON."""

import base64

from grader.api.framework.shapes import RequestBody
from grader.engine.model.source import encode_text
from grader.services.core.errors import Invalid


class BinaryFile(RequestBody):
    base64: str


def as_bytes(name: str, file: str | BinaryFile) -> bytes:
    if isinstance(file, str):
        return encode_text(file)
    try:
        return base64.b64decode("".join(file.base64.split()), validate=True)
    except ValueError:
        raise Invalid("files", f"{name!r} is not in Base64.") from None


def file_as_json(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}
