"""What came of a request to a child. Its bytes are untrusted until they have passed through here."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import msgpack
from pydantic import BaseModel, ConfigDict, Field

from grader.engine.model import codec
from grader.engine.model.values import Allowance, Unacceptable, too_large
from grader.engine.sandbox.clock import WALL_FACTOR
from grader.engine.sandbox.protocol import MAX_FRAMES, Rank

_Name = Annotated[str, Field(max_length=80)]
_Text = Annotated[str, Field(max_length=5000)]
_Line = Annotated[int, Field(ge=0, le=2**20)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class Step(_Strict):
    line: _Line
    function: _Name


class Raised(_Strict):
    classes: list[_Name] = Field(min_length=1, max_length=20)  # its own class, then the bases
    text: _Text
    frames: list[Step] = Field(max_length=MAX_FRAMES)
    name: _Name | None
    nearby: list[_Name] = Field(max_length=700)

    @property
    def line(self) -> int | None:
        return self.frames[-1].line if self.frames else None


class Warned(_Strict):
    text: _Text
    line: _Line | None


class Statement(_Strict):
    """At the top level. A child that is loading tells of each before it runs, and again if it fails."""

    line: _Line
    names: list[_Name] = Field(max_length=50)  # that it binds
    number: int = -1  # among all of them, since several may share a line
    rank: Rank = "essential"
    is_cell: bool = False  # where a whole cell cannot be read


class Skip(NamedTuple):
    statement: Statement
    cause: "Outcome | None"  # None where there was no time to try it


class Reply(_Strict):
    status: Literal["loaded", "returned", "raised", "unacceptable", "memory"]
    statement: Statement | None = None
    error: Raised | None = None
    interruption: Raised | None = None
    reason: _Text = ""
    missing: list[_Text] = Field(default_factory=list, max_length=1000)
    defined: list[_Name] = Field(default_factory=list, max_length=200)
    warnings: list[Warned] = Field(default_factory=list, max_length=5)


class Outcome(NamedTuple):
    """A reply, or the judge's own finding where no sound reply came."""

    status: Literal["loaded", "returned", "raised", "unacceptable", "memory", "timeout", "blocked", "crashed"]
    value: bytes | None = None
    error: Raised | None = None
    interruption: Raised | None = None  # of a program. It matters only if the output is wrong.
    reason: str = ""
    statement: Statement | None = None  # The child is still loading, and waits to be told to go on.
    skips: Sequence[Skip] = ()
    missing: Sequence[str] = ()
    defined: Sequence[str] = ()
    warnings: Sequence[Warned] = ()
    printed: str = ""
    cpu_seconds: float = 0
    wall_seconds: float = 0  # less the time spent waiting for a CPU

    @property
    def line(self) -> int | None:
        return self.error.line if self.error else None

    @property
    def seconds(self) -> float:
        """The least time limit within which it would have come."""
        return max(self.cpu_seconds, self.wall_seconds / WALL_FACTOR)

    @property
    def is_too_large(self) -> bool:
        return self.status == "unacceptable" and self.reason == str(too_large())


GARBLED = Outcome("crashed", reason="interfered with the grader's connection to it")


_JUST_A_VALUE = msgpack.packb({"status": "returned"})


def parse_reply(envelope: bytes, value: bytes) -> Outcome:
    if value and envelope == _JUST_A_VALUE:  # nearly every reply
        return Outcome("returned", value)
    try:
        reply = Reply.model_validate(msgpack.unpackb(envelope, max_array_len=1000, max_map_len=10))
    except (msgpack.UnpackException, ValueError, TypeError):
        return GARBLED
    if bool(value) != (reply.status == "returned") or bool(reply.error) != (reply.status == "raised"):
        return GARBLED
    return Outcome(**vars(reply), value=value or None)


def opened(
    outcome: Outcome, expected_bytes: int = 0, allowance: Allowance | None = None
) -> tuple[Outcome, Any]:
    """Check and decode an outcome's value. If it is unsound, the outcome comes back without one."""
    if outcome.value is None:
        return outcome, None
    try:
        return outcome, codec.decode_untrusted(outcome.value, expected_bytes, allowance)
    except codec.Malformed:
        return GARBLED._replace(printed=outcome.printed), None
    except Unacceptable as refusal:
        return outcome._replace(status="unacceptable", value=None, reason=str(refusal)), None
