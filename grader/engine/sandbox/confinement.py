"""Everything that is taken from a child before it reads a byte."""

import os
import resource
import signal
import struct
from collections.abc import Iterable

from grader.engine.sandbox import landlock, libc, seccomp

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 1, 4, 38
_CAPABILITIES_V3 = 0x20080522
# Memory and time depend on the exercise, so the judge holds those from outside.
_LIMITS = {
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 0,
    resource.RLIMIT_NPROC: 0,
    resource.RLIMIT_MEMLOCK: 0,
    resource.RLIMIT_NOFILE: 64,
}


class Confinement:
    """Prepared once in the warm parent, so that each child only has to switch it on."""

    def __init__(self, highest_landlock_abi: int, also_readable: Iterable[str] = ()) -> None:
        self._ruleset = landlock.create_ruleset(highest_landlock_abi, also_readable)
        self._filter = seccomp.compile_filter()
        self._parent = os.getpid()
        # The parent needs no privilege either, and children inherit the lack.
        libc.prctl(_PR_SET_NO_NEW_PRIVS, 1)
        libc.call("capset", struct.pack("=Ii", _CAPABILITIES_V3, 0), bytes(24))

    def enter(self, descriptors: tuple[int, ...]) -> None:
        """Confine this process. It keeps only `descriptors`, renumbered from 0."""
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != self._parent:  # it died before the line above
            os._exit(1)
        libc.prctl(_PR_SET_DUMPABLE, 0)  # a core handler behind a pipe ignores RLIMIT_CORE
        landlock.enforce(self._ruleset)
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
        libc.close_from(len(descriptors))
        for limit, value in _LIMITS.items():
            resource.setrlimit(limit, (value, value))
        seccomp.enforce(self._filter)
