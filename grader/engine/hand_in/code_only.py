"""The code of a hand-in, without its notebooks' text and outputs."""

from grader.engine.hand_in.files import NOTEBOOK, HandIn
from grader.engine.hand_in.listing import blocks_of
from grader.engine.hand_in.outlines import outline, put_together
from grader.engine.model.source import decode_text


def code_only(hand_in: HandIn) -> HandIn:
    """It grades as `hand_in` does, and each cell keeps its number."""
    return HandIn(put_together(outline(hand_in)).files, hand_in.answers)


def as_text(hand_in: HandIn) -> str:
    """For a reader that takes one text. A comment names each cell, and each of several files."""
    pieces = []
    for path, data in hand_in.files.items():
        name = f"{path}, " if len(hand_in.files) > 1 else ""
        if path.endswith(NOTEBOOK):
            pieces += [f"# {name}cell {block.cell}\n{block.text}" for block in blocks_of(path, data)]
        else:
            pieces.append(f"# {path}\n" * bool(name) + decode_text(data))
    return "\n\n".join(pieces)
