"""Which of a process's long jobs run, and which are paused. Whatever has used least is served first."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

FIRST_STEP_SECONDS = 0.075
# Use is compared in steps of this factor, and the earlier job goes first within a step. Were it compared
# exactly, equal jobs would advance together, and all finish as late as the last.
STEP_FACTOR = 3
BYTES_PER_SLOT = 512 * 2**20
BYTES_PER_JOB = 8 * 2**20  # for its processes and its thread, beside what its code allocates


@dataclass(eq=False)
class Share:
    """One job's standing. Its thread pauses the code while `may_run` is clear."""

    enrolment_id: int
    is_regrade: bool = False
    cpu_seconds: float = 0.0
    is_asleep: bool = False
    allocated_bytes: int = 0
    is_withdrawn: bool = False  # Its thread then gives the job up, if it has not ended.
    may_run: threading.Event = field(default_factory=threading.Event)

    def withdraw(self) -> None:
        self.is_withdrawn = True
        self.may_run.set()

    @property
    def held_bytes(self) -> int:
        return BYTES_PER_JOB + self.allocated_bytes


class Sharing:
    """Jobs in their first slice have used least of all, so long jobs get the slots that those leave."""

    def __init__(self, slots: int, long_jobs_per_slot: int = 1) -> None:
        self._slots, self._long_jobs_per_slot = slots, long_jobs_per_slot
        self._slots_in_use = slots
        self._shares: list[Share] = []  # in order of arrival
        self._lock = threading.Lock()

    @contextmanager
    def slot_left_free(self) -> Iterator[None]:
        """While a slot's thread has no job to start."""
        with self._changing():
            self._slots_in_use -= 1
        try:
            yield
        finally:
            with self._changing():
                self._slots_in_use += 1

    def has_spare_room(self) -> bool:
        """Whether a slot's thread could start a job without taking anything from another."""
        with self._lock:
            awake = sum(not share.is_asleep for share in self._shares)
            held_bytes = sum(share.held_bytes for share in self._shares)
            return awake + self._slots_in_use <= self._slots and 2 * held_bytes < self._most_bytes

    def update(self, share: Share) -> None:
        """Admit a long job, or take note of what it has used."""
        with self._changing():
            if share not in self._shares and not share.is_withdrawn:
                self._shares.append(share)
            self._make_room()

    def withdraw(self, share: Share) -> None:
        with self._changing():
            share.withdraw()

    @property
    def _most_bytes(self) -> int:
        return self._slots * BYTES_PER_SLOT

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield
            self._shares = [share for share in self._shares if not share.is_withdrawn]
            if self._shares:
                self._share_out()

    def _share_out(self) -> None:
        # A student's jobs count together, so that sending many gains nothing.
        students: dict[tuple[int, bool], float] = {}
        for share in self._shares:
            own = share.enrolment_id, share.is_regrade
            students[own] = students.get(own, 0) + share.cpu_seconds

        def rank(share: Share) -> tuple[bool, int, int]:
            together = students[share.enrolment_id, share.is_regrade]
            return share.is_regrade, _step(together), _step(share.cpu_seconds)

        # Several slots' threads share one interpreter lock, so even in a rush they leave half the CPUs idle.
        free = max((self._slots - self._slots_in_use) * self._long_jobs_per_slot, self._slots // 2)
        for share in sorted(self._shares, key=rank):
            if share.is_asleep or free > 0:
                free -= not share.is_asleep
                if not share.may_run.is_set():
                    share.may_run.set()
            elif share.may_run.is_set():
                share.may_run.clear()

    def _make_room(self) -> None:
        """Withdraw those that lose the least work for the most memory. The furthest along always finish."""
        excess = sum(share.held_bytes for share in self._shares) - self._most_bytes
        if excess <= 0:
            return
        students = Counter[int]()
        for share in self._shares:
            students[share.enrolment_id] += share.held_bytes
        others = sorted(self._shares, key=lambda share: -share.cpu_seconds)[self._slots :]
        for share in sorted(others, key=lambda share: share.cpu_seconds / students[share.enrolment_id]):
            share.withdraw()
            if (excess := excess - share.held_bytes) <= 0:
                return


def _step(cpu_seconds: float) -> int:
    return math.ceil(math.log(max(cpu_seconds / FIRST_STEP_SECONDS, 1), STEP_FACTOR))
