"""Parses code as notebooks allow it, with magics and shell lines among the Python."""

import ast
import re

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*+[ \t]*%%(\w+)([^\n]*)")
_BODY_IS_PYTHON = ("time", "timeit", "capture", "prun", "memit", "python", "python3")
_TIMED = re.compile(r"([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+(.+)")
_COMMAND = re.compile(
    r"([ \t]*)(?:(?:[\w, ]+=[ \t]*)?(?:!(?!=)|%%?[A-Za-z])|\?|[\w.]+\?+[ \t]*$|pip3? install )"
)


def parse(text: str, filename: str, is_cell: bool = False) -> tuple[ast.Module, str]:
    """With the text that was parsed, in which every line keeps its number.

    The parser finds the commands, so that no line of Python is taken for one.
    """
    magic = _CELL_MAGIC.match(text) if is_cell else None
    if magic and magic[1] not in _BODY_IS_PYTHON and not magic[2].strip().endswith(".py"):
        return ast.Module([], []), ""
    while True:
        try:
            return ast.parse(text, filename), text
        except SyntaxError as error:
            if (mended := _without_command(text, error.lineno or 0)) is None:
                raise
            text = mended


def _without_command(text: str, number: int) -> str | None:
    lines = text.split("\n")
    if not 0 < number <= len(lines):
        return None
    line = lines[number - 1]
    if timed := _TIMED.match(line):
        lines[number - 1] = timed[1] + timed[2]
    elif command := _COMMAND.match(line):
        lines[number - 1] = f"{command[1]}pass"
        while line.endswith("\\") and number < len(lines):
            line, lines[number] = lines[number], ""
            number += 1
    else:
        return None
    return "\n".join(lines)
