"""Ranks pairs of hand-ins by the code that they share, and that few others have."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.engine.hand_in.listing import Listing
from grader.engine.similarity.fingerprints import Fingerprints, fingerprints, shapes_in
from grader.engine.similarity.passages import Passage, passages

MAX_PAIRS = 1000
MOST_PARTNERS = 10  # for each hand-in, so that one large group leaves room for the other pairs
LEAST_SIMILARITY = 0.4
_LEAST_TOKENS, _MORE_PER_DOUBLING = 40, 3  # A larger class has more pairs to agree by chance.
_A_GREAT_DEAL = 4  # times the least, which is enough whatever its share, as for one part of a long homework
_COMMON_SHARE, _NEVER_COMMON, _ALWAYS_COMMON = 0.25, 4, 200


class Work(NamedTuple):
    code: Listing
    author: int  # Nobody is paired with themselves.
    is_earlier: bool = False  # Two from earlier courses are not paired.


class Pair(NamedTuple):
    a: int  # the index of a work, and less than `b`
    b: int
    similarity: float  # the share of one's own code that the other has too, whichever is greater
    passages: list[Passage]

    @property
    def lines(self) -> int:
        """How many are shared, on the side that has fewer."""
        return min(len({line for passage in self.passages for line in passage[side]}) for side in (0, 1))


def similar_pairs(works: Iterable[Work], given: Iterable[str]) -> list[Pair]:
    """The most similar first. `given` is code that every student had."""
    shapes = shapes_in(given)
    prints, authors, earlier = [], [], []
    for work in works:
        prints.append(fingerprints(work.code, shapes))
        authors.append(work.author)
        earlier.append(work.is_earlier)
    if len(prints) < 2:
        return []
    index = _Index(prints)
    found: dict[tuple[int, int], tuple[float, float]] = {}
    author_of, is_earlier = np.array(authors), np.array(earlier)
    for a in range(len(prints)):
        is_eligible = (author_of != authors[a]) & ~(is_earlier & earlier[a])
        for b, strength in index.partners(a, is_eligible):
            both = min(a, b), max(a, b)
            found[both] = max(strength, found.get(both, strength))
    ranked = sorted(found, key=found.__getitem__, reverse=True)[:MAX_PAIRS]
    return [Pair(a, b, found[a, b][0], passages(index.own[a], index.own[b])) for a, b in ranked]


class _Index:
    """Who has each fingerprint."""

    def __init__(self, prints: Sequence[Fingerprints]) -> None:
        count = len(prints)
        self._least_tokens = _LEAST_TOKENS + _MORE_PER_DOUBLING * math.log2(count)
        most = min(max(_NEVER_COMMON, _COMMON_SHARE * count), _ALWAYS_COMMON)
        shapes, holders = np.unique(
            np.concatenate([np.unique(each.shapes) for each in prints]), return_counts=True
        )
        self.own = []  # without the statements that much of the class has
        for each in prints:
            is_rare = holders[np.searchsorted(shapes, each.shapes)] <= most
            self.own.append(Fingerprints._make(column[is_rare] for column in each))
        distinct = [np.unique(each.keys) for each in self.own]
        keys = np.concatenate(distinct)
        order = np.argsort(keys)
        self._holders = np.arange(count, dtype=np.int32).repeat([len(each) for each in distinct])[order]
        self._keys, self._starts, self._counts = np.unique(keys[order], return_index=True, return_counts=True)

    def partners(self, a: int, is_eligible: NDArray[np.bool_]) -> Iterator[tuple[int, tuple[float, float]]]:
        """Those who have much of this one's own code, each with the share and the tokens that they have."""
        keys, firsts = np.unique(self.own[a].keys, return_index=True)
        places = np.searchsorted(self._keys, keys)
        starts, counts = self._starts[places], self._counts[places]
        # The more people have it, the less it says about any two of them.
        weights = self.own[a].weights[firsts] / np.sqrt(np.maximum(counts - 1, 1))
        if (total := weights.sum()) < (least := self._least_tokens):
            return
        entries = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        shared = np.bincount(self._holders[entries], weights.repeat(counts), len(is_eligible)).round(3)
        is_enough = shared >= np.clip(LEAST_SIMILARITY * total, least, _A_GREAT_DEAL * least)
        others = np.flatnonzero(is_eligible & is_enough)
        for b in others[np.argsort(-shared[others], kind="stable")][:MOST_PARTNERS]:
            yield int(b), (round(float(shared[b] / total), 3), float(shared[b]))
