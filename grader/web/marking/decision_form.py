"""The marking form's fields, to and from a decision."""

import re
from typing import NamedTuple

from flask import request

from grader.services.core.errors import Invalid
from grader.services.marking.decisions import Decision, LineComment
from grader.web.shared.form_fields import number


class LineRow(NamedTuple):
    """A comment on a line, as typed. Files count from 1, since a path could name the student."""

    file: str = ""
    cell: str = ""
    line: str = ""
    text: str = ""


def rows_of(decision: Decision, paths: tuple[str, ...]) -> list[LineRow]:
    numbers = {path: str(number) for number, path in enumerate(paths, 1)}
    return [
        LineRow(numbers.get(each.path or "", ""), str(each.cell or ""), str(each.line or ""), each.text)
        for each in decision.line_comments
    ]


def sent_rows() -> list[LineRow]:
    columns = (request.form.getlist(f"line_{name}") for name in LineRow._fields)
    return [row for row in map(LineRow._make, zip(*columns, strict=False)) if row.text.strip()]


def sent_decision(paths: tuple[str, ...], is_finished: bool) -> Decision:
    form = request.form
    comment = form.get("comment", "").replace("\r\n", "\n").strip()
    picked = [text.replace("\r\n", "\n") for text in form.getlist("remark")]
    decision = Decision(
        items=tuple(form.getlist("item")),
        adjustment=number("adjustment") or 0.0,
        comment="\n\n".join([comment, *(text for text in picked if text not in comment)]),
        line_comments=tuple(_line_comment(row, paths) for row in sent_rows()),
        is_finished=is_finished,
    )
    # Or the second half of a double click would mark the next answer unread.
    if is_finished and not (decision.items or decision.adjustment or "nothing" in form):
        raise Invalid("item", "Nothing is ticked. If no item applies, tick \u201cNone of these\u201d.")
    return decision


def remarks_to_keep(decision: Decision) -> list[str]:
    texts = [*re.split(r"\n\s*\n", decision.comment), *(each.text for each in decision.line_comments)]
    return [text for text in texts if text.strip()] if "keep" in request.form else []


def _line_comment(row: LineRow, paths: tuple[str, ...]) -> LineComment:
    typed = [text.strip() for text in row[:3]]
    if not all(re.fullmatch("|[1-9][0-9]{0,6}", text) for text in typed) or int(typed[0] or 1) > len(paths):
        raise Invalid("line_comments", "A comment on a line needs a place. Cells and lines count from 1.")
    file, cell, line = (int(text) if text else None for text in typed)
    return LineComment(row.text, paths[file - 1] if file and paths[1:] else None, cell, line)
