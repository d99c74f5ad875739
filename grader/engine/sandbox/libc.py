"""The few system calls that Python's standard library does not wrap."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.syscall.restype = ctypes.c_long


def call(function: str, *arguments: object) -> int:
    widened = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result: int = getattr(_LIBC, function)(*widened)
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def prctl(option: int, first: object, second: object = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def tune_malloc(function: str, *arguments: int) -> None:
    """Does nothing where the C library is not glibc."""
    if hasattr(_LIBC, function):
        call(function, *arguments)
