"""What is compared of one hand-in: each statement, together with a statement that it depends on.

A statement depends on the one that encloses it, and on those that last set the names which it reads.
Reordering, or adding idle lines, changes neither.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.engine.hand_in.files import BadHandIn, HandIn, is_code
from grader.engine.hand_in.listing import Listing, blocks_of
from grader.engine.model.blobs import Content
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.source import MAX_SOURCE_BYTES, decode_text
from grader.engine.similarity.statements import statements

MAX_FINGERPRINTS = 20_000  # for one hand-in, which is some 6,000 statements of its own
MAX_GIVEN_BYTES = 8 * 2**20
_MOST_NAMES = 6
_HEAVIEST = 30  # tokens, or one pasted table would outweigh all the code
_LONGEST = 50  # lines of one statement that are marked
_FENCED = re.compile(r"^ *```.*\n((?:(?! *```).*\n)*+)", re.MULTILINE)


class Fingerprints(NamedTuple):
    """One entry for each, in the order of the code."""

    keys: NDArray[np.int64]
    shapes: NDArray[np.int64]  # of its statement alone
    weights: NDArray[np.float32]  # A statement's tokens are shared out among its fingerprints.
    lines: NDArray[np.int32]  # its statement's first and last


def code_of(hand_in: HandIn) -> Listing:
    """Passages are given in its line numbers. It is empty if the files cannot be read."""
    try:
        return Listing.of(HandIn({path: data for path, data in hand_in.files.items() if is_code(path)}))
    except BadHandIn:
        return Listing.of_text("")


def given_code(exercise: BuiltExercise) -> list[str]:
    """What every student has: the starter, code in the statement, and provided code."""
    texts = [exercise.starter, *_FENCED.findall(exercise.statement)]
    return [*texts, *_texts_of({**exercise.starter_files, **exercise.provided})]


def _texts_of(files: Mapping[str, Content]) -> Iterator[str]:
    room = MAX_GIVEN_BYTES
    for path, content in files.items():
        if is_code(path) and len(content) <= room:
            room -= len(content)
            data = bytes(content)
            if len(data) > MAX_SOURCE_BYTES and path.endswith(".py"):
                yield decode_text(data)
            with suppress(BadHandIn):
                yield from (block.text for block in blocks_of(path, data))


def shapes_in(texts: Iterable[str]) -> set[int]:
    return {statement.shape.key for text in texts for statement in statements(text)}


def fingerprints(code: Listing, given: Set[int]) -> Fingerprints:
    """`given` holds the shapes of statements that do not count."""
    keys: list[int] = []
    rows: list[tuple[int, float, int, int]] = []
    counts: list[int] = []
    setters: dict[str, int] = {}
    for block, offset in zip(code.blocks, code.first_lines, strict=False):
        enclosing = [(-1, 0)]
        for first, last, indent, (key, size, reads, binds) in statements(block.text):
            while enclosing[-1][0] >= indent:
                enclosing.pop()
            if size and key not in given and len(keys) < MAX_FINGERPRINTS:
                own = [hash((key, enclosing[-1][1]))]
                own += [
                    hash((key, n, setters[name]))
                    for n, name in enumerate(reads[:_MOST_NAMES])
                    if name in setters
                ]
                last = min(last, first + _LONGEST)
                keys += own
                counts.append(len(own))
                rows.append((key, min(size, _HEAVIEST) / len(own), first + offset - 1, last + offset - 1))
            enclosing.append((indent, key))
            for name in binds:
                setters[name] = key
    return Fingerprints(
        np.array(keys, np.int64),
        np.array([row[0] for row in rows], np.int64).repeat(counts),
        np.array([row[1] for row in rows], np.float32).repeat(counts),
        np.array([row[2:] for row in rows], np.int32).reshape(-1, 2).repeat(counts, axis=0),
    )
