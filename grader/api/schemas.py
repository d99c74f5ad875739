"""The shapes of requests and answers, from which the OpenAPI file is made."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from grader.judging.report import Report
from grader.judging.source import MAX_SOURCE_BYTES
from grader.services.waiting import MAX_WAIT_SECONDS, Status


class NewSubmission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    student: str = Field(description="Your id for the student. An unknown one is enrolled in the course.")
    source: str = Field(description=f"Python code, up to {MAX_SOURCE_BYTES // 1024} KiB as UTF-8.")


class Options(BaseModel):
    wait: float = Field(
        default=0,
        ge=0,
        allow_inf_nan=False,
        description="Hold the answer until the submission is graded, for at most this many seconds. "
        f"More than {MAX_WAIT_SECONDS} counts as {MAX_WAIT_SECONDS}.",
    )
    full: bool = Field(default=False, description="Give the staff's report, with the hidden cases' values.")


class RetryHeaders(BaseModel):
    # APIFlask documents a header by its alias, and reads it by its name.
    model_config = ConfigDict(validate_by_name=True)

    idempotency_key: str = Field(
        default="", alias="Idempotency-Key", description="A repeat with this key gives the first submission."
    )


class Submission(BaseModel):
    id: str
    status: Status
    place: int | None = Field(description="Its place in line, from 1. Null unless it is queued.")
    report: Report | None = Field(description="Null until the submission is graded.")
    course: str
    exercise: str
    student: str | None = Field(description="Null for a student who has no id of yours.")
    received_at: datetime
