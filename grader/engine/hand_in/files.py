"""A hand-in is a set of named files, in submissions, runs and drafts alike."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import msgpack

SCRIPT, NOTEBOOK = ".py", ".ipynb"
DEFAULT_FILE = "solution.py"  # where the exercise names no files
MAX_NOTEBOOK_BYTES = 20 * 2**20
MAX_UPLOAD_BYTES = 32 * 2**20
_PACKED = b"\0hand-in\0"
_ANSWERS = "\0answers"  # no file's path


class BadHandIn(Exception):
    """Its text tells the student what is wrong with the files, and what to do."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Answer(NamedTuple):
    text: str  # Markdown
    cell: int | None = None  # where it was taken from a notebook


@dataclass(frozen=True)
class HandIn:
    files: dict[str, bytes]  # by relative path, with / between folders
    answers: dict[str, Answer] = field(default_factory=dict)  # by part; `answers_in` reads them

    @classmethod
    def pasted(cls, source: bytes) -> Self:
        return cls({DEFAULT_FILE: source})

    @classmethod
    def unpack(cls, stored: bytes) -> Self:
        if not stored.startswith(_PACKED):
            return cls.pasted(stored)
        files = msgpack.unpackb(memoryview(stored)[len(_PACKED) :])
        return cls(files, {part: Answer(*answer) for part, answer in files.pop(_ANSWERS, {}).items()})

    def pack(self) -> bytes:
        """For storing. One pasted file is stored as it is."""
        if self.is_plain and not self.answers and not self.files[DEFAULT_FILE].startswith(_PACKED):
            return self.files[DEFAULT_FILE]
        return _PACKED + bytes(msgpack.packb(self.files | ({_ANSWERS: self.answers} if self.answers else {})))

    @property
    def is_plain(self) -> bool:
        return len(self.files) == 1 and DEFAULT_FILE in self.files


def is_code(path: str) -> bool:
    return path.lower().endswith((SCRIPT, NOTEBOOK))


def without_extension(path: str) -> str:
    return path.rpartition(".")[0] if is_code(path) else path


def module_name(path: str) -> str:
    """What code imports the file as."""
    return without_extension(path).removesuffix("/__init__").replace("/", ".")
