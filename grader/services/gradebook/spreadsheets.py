"""Rows of text and points, written as CSV or xlsx. No text becomes a formula."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import xlsxwriter

from grader.services.marks.points import points_text, rounded

SpreadsheetRow = Sequence[str | float | None]

_CHUNK_SIZE = 64 * 1024
# Some spreadsheets split a line at semicolons or tabs, whatever the quotes say, so a cell can start there.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
_NUMBER_OR_DASH = re.compile(r"[+-][0-9]+|-")


def without_formulas(text: str) -> str:
    """With an apostrophe wherever a spreadsheet that opens the CSV would find a formula."""
    return text if _NUMBER_OR_DASH.fullmatch(text) else _BEFORE_FORMULA.sub("'", text)


def as_csv(rows: Iterable[SpreadsheetRow], *, for_excel: bool = False) -> Iterator[bytes]:
    """In UTF-8, which Excel recognises only by a byte order mark."""
    buffer = io.StringIO()
    buffer.write("\ufeff" if for_excel else "")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(map(_csv_cell, row))
        if buffer.tell() >= _CHUNK_SIZE:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _csv_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    return without_formulas(value) if isinstance(value, str) else points_text(value)


def as_xlsx(rows: Iterable[SpreadsheetRow]) -> Iterator[bytes]:
    """Cells have types here, so text stays exact. The zip is made on disk, and sent once it is whole."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "marks.xlsx")
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder}) as book:
            _fill(book, rows)
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_SIZE):
                yield chunk


def _fill(book: xlsxwriter.Workbook, rows: Iterable[SpreadsheetRow]) -> None:
    sheet = book.add_worksheet("Marks")
    heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "num_format": "@"})
    text = book.add_format({"num_format": "@"})  # so that it stays text when edited
    sheet.freeze_panes(1, 1)
    for number, row in enumerate(rows):
        if number == 0:
            sheet.set_column(0, len(row) - 1, 22)
        for place, value in enumerate(row):
            if isinstance(value, str):
                style = text if number else heading
                if value.startswith("<r>"):
                    # XlsxWriter takes "<r>...</r>" for markup of its own, and would not escape it.
                    sheet.write_rich_string(number, place, value[0], value[1], value[2:], style)
                else:
                    sheet.write_string(number, place, value, style)
            elif value is not None:
                sheet.write_number(number, place, rounded(value))
