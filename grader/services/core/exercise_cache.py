"""The built exercises that a process keeps in memory.

They are found by their content, never by a row's id, which a restored database gives out again.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from grader.engine.model.exercise import BuiltExercise
from grader.store import parts
from grader.store.blobs import Sessions

MAX_BYTES = 256 * 2**20
_BYTES_PER_DRAW = 1024  # of Python objects, beside the values that they hold


@dataclass(frozen=True)
class _Part:
    value: object
    size: int
    members: list["_Part"]


@dataclass(frozen=True)
class _Entry:
    exercise: BuiltExercise
    root: _Part
    overhead: int


class ExerciseCache:
    """Drops the least recently used past `max_bytes`, but always keeps the latest. Versions share parts."""

    def __init__(
        self, fetch: Callable[[bytes], bytes], reading: Sessions, max_bytes: int = MAX_BYTES
    ) -> None:
        """`reading` is for large provided files, of which an exercise holds only the hash."""
        self._fetch, self._reading, self._max_bytes = fetch, reading, max_bytes
        self._entries: OrderedDict[bytes, _Entry] = OrderedDict()
        # A part lasts for as long as an entry holds it.
        self._parts: WeakValueDictionary[bytes, _Part] = WeakValueDictionary()
        self._ordering = threading.Lock()
        self._loading = threading.Lock()  # so that a rush on one exercise reads it once

    def get(self, key: bytes) -> BuiltExercise:
        if found := self._find(key):
            return found
        with self._loading:
            return self._find(key) or self._load(key)

    def _find(self, key: bytes) -> BuiltExercise | None:
        with self._ordering:
            if not (entry := self._entries.get(key)):
                return None
            self._entries.move_to_end(key)
            return entry.exercise

    def _load(self, key: bytes) -> BuiltExercise:
        root = self._part(key)
        exercise = BuiltExercise.model_validate(root.value)
        overhead = _BYTES_PER_DRAW * sum(1 + len(case.draws) for case in exercise.cases)
        with self._ordering:
            self._entries[key] = _Entry(exercise, root, overhead)
            while len(self._entries) > 1 and self._size() > self._max_bytes:
                self._entries.popitem(last=False)
        return exercise

    def _part(self, key: bytes) -> _Part:
        if part := self._parts.get(key):
            return part
        members: list[_Part] = []

        def value_of(member: bytes) -> object:
            members.append(self._part(member))
            return members[-1].value

        data = self._fetch(key)
        self._parts[key] = part = _Part(parts.unpack(data, value_of, self._reading), len(data), members)
        return part

    def _size(self) -> int:
        shared = sum(part.size for part in self._parts.values())
        return shared + sum(entry.overhead for entry in self._entries.values())
