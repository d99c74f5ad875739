"""What a service can refuse with. The text of each is a sentence fit to show to the caller."""

import math


class ServiceError(Exception):
    pass


class NotFound(ServiceError):
    """There is no such thing, or the caller may not know that there is."""


class Forbidden(ServiceError):
    pass


class Invalid(ServiceError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class TooLarge(Invalid):
    pass


class Conflict(ServiceError):
    """The request no longer fits: a stale form or preview, or an idempotency key with another body."""


class Throttled(ServiceError):
    """Too many in too short a time. Another try is allowed after `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = max(1, math.ceil(seconds))


class DatabaseUnavailable(ServiceError):
    """The database is down, overloaded or out of space. `cause` is for operators."""

    def __init__(self, cause: str) -> None:
        super().__init__("The database is not available just now. Please try again in a moment.")
        self.cause = cause


class CannotStart(ServiceError):
    """A problem for the operator to mend, with its fix."""
