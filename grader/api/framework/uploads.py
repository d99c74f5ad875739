"""Bodies that are files."""

from flask import request
from werkzeug.exceptions import BadRequest


def sent_file() -> bytes:
    if request.mimetype == "multipart/form-data":  # A roster would gain a student from its boundary.
        raise BadRequest("Send the file itself as the body, as curl's --data-binary does, and not a form.")
    return request.get_data()
