"""The log: JSON lines, or text on a terminal. No submission's source, token or secret link may enter it."""

import json
import logging
import threading
import traceback
from datetime import UTC, datetime

from grader.engine.sandbox.faults import SandboxFault
from grader.services.core.errors import DatabaseUnavailable, ServiceError

# Whatever else a record carries was passed as `extra`.
_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime"}

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record), default=str)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        del entry["logger"], entry["pid"]
        trace = entry.pop("traceback", None)
        words = [str(entry.pop(name)) for name in ("time", "level", "message")]
        words += [f"{name}={value}" for name, value in entry.items()]
        return " ".join(words) + (f"\n{trace}" if trace else "")


def _entry(record: logging.LogRecord) -> dict[str, object]:
    entry: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "pid": record.process,
        "message": record.getMessage(),
    }
    if record.name.startswith("grader."):  # Libraries' extras are not ours to vouch for.
        entry |= {name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES}
    if record.exc_info and record.exc_info[1]:
        entry["traceback"] = _traceback(record.exc_info[1])
    return entry


def _traceback(last: BaseException) -> str:
    chain: list[BaseException] = []
    error: BaseException | None = last
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\n".join(
        f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{_summary(error)}"
        for error in reversed(chain)
    )


def _summary(error: BaseException) -> str:
    """An exception's text tends to quote the value at fault, so it is kept only where we know it."""
    name = type(error).__name__
    if isinstance(error, DatabaseUnavailable):
        return f"{name}: {error.cause}"
    if isinstance(error, SandboxFault | ServiceError):
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    return name


def log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    log.error("A thread has failed.", exc_info=failure.exc_value)
