"""Pairs two lists' items one to one, within tolerance: a bipartite matching.

Sorting is not enough, since rows that differ by a rounding error can sort either way. Trying every
pair is quadratic, so items are first grouped by their exact parts and laid out along a line.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from grader.engine.comparing.closeness import allowed_error, is_finite
from grader.engine.model.exercise import Tolerance
from grader.engine.model.plots import Plot
from grader.engine.model.tables import Table
from grader.engine.model.times import Interval
from grader.engine.model.values import NUMBERS, SEQUENCES, SETS, items_of

MatchTest = Callable[[Any, Any], bool]
_HUGE = 1e280
_ROUNDING = 1e-12


class _Placed(NamedTuple):
    position: float
    reach: float  # how far away a matching item's position can be
    origin: int


def first_unpaired(got: list[Any], want: list[Any], tolerance: Tolerance, matches: MatchTest) -> int | None:
    """The index of an expected item that no pairing can serve. The lists are of one length."""
    got_groups = _lay_out(got, tolerance)
    for outline, wanted in _lay_out(want, tolerance).items():
        pairing = _Pairing(got_groups[outline], wanted, lambda g, w: matches(got[g], want[w]))
        unpaired = pairing.first_unpaired()
        if unpaired is not None:
            return unpaired
    return None


def _lay_out(items: list[Any], tolerance: Tolerance) -> dict[Hashable, list[_Placed]]:
    groups = defaultdict(list)
    for index, item in enumerate(items):
        numbers: list[tuple[float, complex]] = []
        outline = _outline(item, 1.0, numbers)
        position = reach = 0.0
        for weight, number in numbers:
            allowed = allowed_error(number, tolerance)
            # On this scale, one huge number in a row does not drown out the others.
            along = _clamp(number.real) + _clamp(number.imag)
            position += weight * math.asinh(along)
            span = math.asinh(along + 2 * allowed) - math.asinh(along - 2 * allowed)  # doubled for complex
            reach += weight * (span + _ROUNDING)
        groups[outline].append(_Placed(position, reach, index))
    for group in groups.values():
        group.sort()
    return groups


def _outline(value: Any, weight: float, numbers: list[tuple[float, complex]]) -> Hashable:
    """What any match must share exactly. Collects the numbers, each weighted by its place."""
    if type(value) in NUMBERS:
        if is_finite(value):
            numbers.append((weight, value))
        return "number"
    if type(value) in SEQUENCES:
        if len(value) and getattr(value, "size", 1) == 0:  # empty rows take no memory, so may be countless
            return ((_outline(value[0], weight, numbers),) * min(len(value), 8), len(value))
        rows = tuple(_outline(v, _weight(weight, i), numbers) for i, v in enumerate(items_of(value)))
        return (rows[:8] if len(set(rows)) == 1 else rows, len(rows))
    if isinstance(value, dict):
        return frozenset(
            (_key_hash(key), _outline(item, _weight(weight, _key_hash(key)), numbers))
            for key, item in value.items()
        )
    if isinstance(value, SETS):
        return frozenset(map(_key_hash, value))
    return type(value).__name__, None if isinstance(value, Table | Plot | Interval) else value


def identity(key: object) -> object:
    """Python takes True for 1 and no NaN for another; here it is the other way round."""
    if isinstance(key, bool):
        return bool, key
    if isinstance(key, float) and math.isnan(key):
        return float, "nan"
    if isinstance(key, tuple | frozenset):
        return type(key)(map(identity, key))
    return key


def _key_hash(key: object) -> int:
    if isinstance(key, tuple | frozenset):
        return hash(type(key)(map(_key_hash, key)))
    return hash(key) if key == key else 0


def _clamp(number: float) -> float:
    return float(max(-_HUGE, min(_HUGE, number)))


def _weight(parent: float, place: int) -> float:
    return 1.5 + math.sin(parent * 7 + place % 1_000_003) / 2


class _Pairing:
    def __init__(self, got: list[_Placed], want: list[_Placed], matches: Callable[[int, int], bool]) -> None:
        self.got, self.want = got, want
        self.matches: MatchTest = lambda g, w: matches(got[g].origin, want[w].origin)
        self.positions = [item.position for item in got]
        self.partner_of_got: dict[int, int] = {}
        self.partner_of_want: dict[int, int] = {}

    def first_unpaired(self) -> int | None:
        taken: dict[int, int] = {}
        waiting = []
        for w in range(len(self.want)):
            g = next(self._candidates(w, taken), None)
            if g is None:
                if next(self._candidates(w, {}), None) is None:
                    return self.want[w].origin
                waiting.append(w)
            else:
                self.partner_of_got[g], self.partner_of_want[w] = w, g
        return next((self.want[w].origin for w in waiting if not self._make_room(w)), None)

    def _candidates(self, w: int, used: dict[int, int]) -> Iterator[int]:
        """Yield the unused items that match, and mark them. `used` maps an item to a later one."""
        position, reach, _ = self.want[w]
        end = bisect_right(self.positions, position + reach)
        g = bisect_left(self.positions, position - reach)
        while (g := _next_unused(g, used)) < end:
            if self.matches(g, w):
                used[g] = g + 1
                yield g
            g += 1

    def _make_room(self, start: int) -> bool:
        """Search for a chain of pairs that can each move up, ending at a free item."""
        visited: dict[int, int] = {}
        reached_from = {}
        queue = [start]
        for w in queue:
            for g in self._candidates(w, visited):
                reached_from[g] = w
                if g in self.partner_of_got:
                    queue.append(self.partner_of_got[g])
                    continue
                free: int | None = g
                while free is not None:
                    mover = reached_from[free]
                    self.partner_of_got[free] = mover
                    vacated = self.partner_of_want.get(mover)
                    self.partner_of_want[mover] = free
                    free = vacated
                return True
        return False


def _next_unused(index: int, used: dict[int, int]) -> int:
    free = index
    while free in used:
        free = used[free]
    while index != free:  # shorten the trail for the next search
        used[index], index = free, used[index]
    return free
