"""What a marker decides about one part of a submission, and its limits."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any, Self

from grader.engine.hand_in.files import NOTEBOOK, BadHandIn, HandIn
from grader.engine.hand_in.outlines import Outline, outline
from grader.engine.model.report import Place
from grader.engine.model.rubrics import RubricPart
from grader.services.core.errors import Invalid
from grader.services.core.text import clean_text, is_id, is_line
from grader.store.models.marking import Marking

MAX_LINE_COMMENTS = 200
MAX_LINE_COMMENT_LENGTH = 2_000


@dataclass(frozen=True)
class LineComment:
    text: str
    path: str | None = None
    cell: int | None = None
    line: int | None = None

    @property
    def place(self) -> Place:
        return Place(path=self.path, cell=self.cell, line=self.line)


@dataclass(frozen=True)
class Decision:
    items: tuple[str, ...] = ()  # the names of those ticked
    adjustment: float = 0.0  # in the rubric's unit
    comment: str = ""
    line_comments: tuple[LineComment, ...] = ()
    is_finished: bool = True  # if not, it is kept, but counts for nothing and stays in the queue

    @classmethod
    def of(cls, row: Marking) -> Self:
        lines = tuple(LineComment(**each) for each in row.line_comments)
        return cls(tuple(row.items), row.adjustment, row.comment, lines, row.is_finished)

    def as_columns(self) -> dict[str, Any]:
        lines = [asdict(each) for each in self.line_comments]
        return vars(self) | {"items": list(self.items), "line_comments": lines}

    def in_words(self) -> dict[str, str | None]:
        """For a conflict and for the audit log."""
        lines = "\n".join(f"{each.place.label}: {each.text}" for each in self.line_comments)
        return {
            "Ticked": "\n".join(self.items) or None,
            "Adjustment": f"{self.adjustment:+g}" if self.adjustment else None,
            "Comment": self.comment or None,
            "Comments on lines": lines or None,
            "Finished": None if self.is_finished else "no",
        }


def clean_decision(decision: Decision, part: RubricPart) -> Decision:
    """In one form, so that equal decisions compare equal."""
    if any(name not in part.items for name in decision.items):
        raise Invalid(
            "items", "A ticked item is not in this part\u2019s rubric, which may have just changed."
        )
    if not abs(decision.adjustment) <= part.limit:
        raise Invalid("adjustment", f"The adjustment must be from {-part.limit:g} to {part.limit:g}.")
    if len(decision.line_comments) > MAX_LINE_COMMENTS:
        raise Invalid("line_comments", f"A part may have {MAX_LINE_COMMENTS} comments on lines.")
    lines = [each for each in map(_clean_line_comment, decision.line_comments) if each.text]
    return Decision(
        items=tuple(sorted(set(decision.items))),
        adjustment=decision.adjustment + 0.0,
        comment=clean_text("comment", decision.comment),
        line_comments=tuple(
            sorted(lines, key=lambda each: (each.path or "", each.cell or 0, each.line or 0))
        ),
        is_finished=decision.is_finished,
    )


def check_places(comments: Collection[LineComment], source: bytes) -> None:
    """A comment on a line that the packed hand-in lacks would show beside nothing."""
    if not comments:
        return
    try:
        files = outline(HandIn.unpack(source))
    except BadHandIn:
        return  # It has no lines to tell apart.
    for comment in comments:
        named = [file for file in files if comment.path == file.path or not (comment.path or files[1:])]
        if not named or not _has_place(named[0], comment):
            place = comment.place.label
            raise Invalid("line_comments", f"A comment is on a place that this work does not have: {place}.")


def _has_place(file: Outline, comment: LineComment) -> bool:
    is_notebook = file.path.endswith(NOTEBOOK)
    if comment.cell is None and is_notebook:
        return comment.line is None
    if comment.cell is not None and not (is_notebook and comment.cell <= len(file.texts)):
        return False
    text = file.texts[(comment.cell or 1) - 1]
    return text is None or (comment.line or 1) <= text.count("\n") + 1  # None is a cell that is not code.


def _clean_line_comment(comment: LineComment) -> LineComment:
    path, numbers = comment.path or None, [n for n in (comment.cell, comment.line) if n is not None]
    if not (path or numbers) or not all(map(is_id, numbers)) or (path and not is_line(path)):
        raise Invalid("line_comments", "A comment on a line needs a place. Cells and lines count from 1.")
    if len(comment.text) > MAX_LINE_COMMENT_LENGTH:
        message = f"A comment on a line may have at most {MAX_LINE_COMMENT_LENGTH:,} characters."
        raise Invalid("line_comments", message)
    return LineComment(clean_text("line_comments", comment.text), path, comment.cell, comment.line)
