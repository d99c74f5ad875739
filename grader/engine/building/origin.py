"""A hidden file that says what a downloaded exercise was made from, so that its return undoes nothing."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

ORIGIN_FILE = ".grader-origin"  # Hidden, so it is never one of the exercise's own files.
MAX_ORIGIN_BYTES = 1000


class Origin(BaseModel, frozen=True):
    course: str
    revision: str
    files: str  # a digest of the files as they were downloaded

    def as_bytes(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


def parse_origin(data: bytes) -> Origin | None:
    with suppress(ValidationError):
        return Origin.model_validate_json(data)
    return None
