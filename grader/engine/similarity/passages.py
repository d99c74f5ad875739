"""Which lines of two hand-ins answer to each other."""

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.engine.similarity.fingerprints import Fingerprints

MAX_PASSAGES = 200
_GAP = 8  # lines, which comments and common code may fill

Span = tuple[int, int]


class Passage(NamedTuple):
    """The shared lines on each side, in order. Lines between them are not shared."""

    a: list[int]
    b: list[int]


def passages(a: Fingerprints, b: Fingerprints) -> list[Passage]:
    """In the order of `a`."""
    groups: list[list[tuple[Span, Span]]] = []
    for here, there in _matches(a, b):
        if groups and here[0] - groups[-1][-1][0][1] <= _GAP and abs(there[0] - groups[-1][-1][1][1]) <= _GAP:
            groups[-1].append((here, there))
        else:
            groups.append([(here, there)])
    longest = sorted(sorted(groups, key=len, reverse=True)[:MAX_PASSAGES])
    return [Passage(*(_lines(side) for side in zip(*group, strict=True))) for group in longest]


def _matches(a: Fingerprints, b: Fingerprints) -> list[tuple[Span, Span]]:
    """Each statement goes with the one that has most of its fingerprints, or else that comes next."""
    places = defaultdict(list)
    for key, (first, last) in zip(b.keys.tolist(), b.lines.tolist(), strict=True):
        places[key].append((first, last))
    keys_of = defaultdict(list)
    for key, (first, last) in zip(a.keys.tolist(), a.lines.tolist(), strict=True):
        if key in places:
            keys_of[first, last].append(key)
    matches, previous = [], (0, 0)
    for here, keys in keys_of.items():
        votes: Counter[Span] = Counter()
        for key in keys:
            spans = places[key]
            votes[spans[min(bisect_left(spans, (previous[0] + 1, 0)), len(spans) - 1)]] += 1
        previous = votes.most_common(1)[0][0]
        matches.append((here, previous))
    return matches


def _lines(spans: tuple[Span, ...]) -> list[int]:
    return sorted({line for first, last in set(spans) for line in range(first, last + 1)})
