"""The few system calls that Python's standard library does not wrap, or not in every build.

A Python that was compiled against an old C library, as conda's are, lacks the newer calls on any kernel.
"""

import ctypes
import os
from typing import BinaryIO

_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.syscall.restype = ctypes.c_long
# By number, since glibc has functions for these only from 2.36. They are the same on every architecture.
_PIDFD_OPEN, _CLOSE_RANGE = 434, 436
_MFD_CLOEXEC = 1


def call(function: str, *arguments: object) -> int:
    widened = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result: int = getattr(_LIBC, function)(*widened)
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def prctl(option: int, first: object, second: object = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def memory_file(name: str) -> BinaryIO:
    """A file that needs no folder and no disk."""
    return open(call("memfd_create", name.encode(), _MFD_CLOEXEC), "rb")


def pidfd_open(pid: int) -> int:
    return call("syscall", _PIDFD_OPEN, pid, 0)


def close_from(lowest: int) -> None:
    """Close this descriptor and every higher one."""
    call("syscall", _CLOSE_RANGE, lowest, 2**31 - 1, 0)


def tune_malloc(function: str, *arguments: int) -> None:
    """Does nothing where the C library is not glibc."""
    if hasattr(_LIBC, function):
        call(function, *arguments)
