"""A student's work, as requests bring it and responses give it back."""

from collections.abc import Iterator

from pydantic import Field

from grader.api.framework.files import BinaryFile, as_bytes, file_as_json
from grader.api.framework.requests import forget_body
from grader.api.framework.shapes import RequestBody, ResponseBody
from grader.engine.hand_in.answers import MAX_ANSWER_LENGTH, written_texts
from grader.engine.hand_in.files import MAX_UPLOAD_BYTES, HandIn
from grader.engine.hand_in.receiving import Upload
from grader.engine.model.source import MAX_SOURCE_BYTES, encode_text
from grader.services.core.errors import Invalid
from grader.services.submissions.uploads import Answered, Sent
from grader.services.submissions.waiting import Progress

MAX_BODY_BYTES = MAX_UPLOAD_BYTES * 3 // 2  # for Base64
_FILES = "By path. A file that is not UTF-8 is in Base64."


class Work(RequestBody):
    source: str | None = Field(
        default=None,
        description=f"Python code, up to {MAX_SOURCE_BYTES // 1024} KiB as UTF-8. Send this or `files`.",
    )
    files: dict[str, str | BinaryFile] | None = Field(
        default=None,
        description=f"Scripts, notebooks or a zip, up to {MAX_UPLOAD_BYTES // 2**20} MiB. {_FILES}",
    )

    answers: dict[str, str] | None = Field(
        default=None,
        description=f"Written answers by part, in Markdown, of up to {MAX_ANSWER_LENGTH:,} characters each. "
        "One that is left out is taken from a notebook's marked cell. They may be sent without code.",
    )

    def take(self) -> Sent:
        """Once only. The files are let go as they are read, so that a request does not wait with them."""
        if self.answers and self.source is None and self.files is None:
            return Answered(b"", self.answers)
        if (self.source is None) == (self.files is None):
            raise Invalid("source", "Send either `source` or `files`.")
        code = encode_text(self.source) if self.source is not None else self._uploads(self.files or {})
        return Answered(code, self.answers or {})

    @staticmethod
    def _uploads(files: dict[str, str | BinaryFile]) -> Iterator[Upload]:
        forget_body()
        for name in list(files):
            yield name, as_bytes(name, files.pop(name))


class Source(ResponseBody):
    source: str = Field(description="All the code as one text. A comment names each file or cell.")
    files: dict[str, str | BinaryFile] = Field(description=_FILES)
    answers: dict[str, str] = Field(description="Written answers by part, in Markdown.")


def source_of(view: Progress, hand_in: HandIn) -> object:
    files = {path: file_as_json(data) for path, data in hand_in.files.items()}
    return {"source": view.source_text, "files": files, "answers": written_texts(hand_in)}
