"""Parses code as notebooks allow it, with magics and shell lines among the Python."""

import ast
import math
import re

EXPORTED = "get_ipython()"  # how a notebook that is saved as a script spells its magics
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*+[ \t]*%%(\w+)([^\n]*)")
_BODY_IS_PYTHON = ("time", "timeit", "capture", "prun", "memit", "python", "python3")
_TIMED = re.compile(r"([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+(.+)")
_COMMAND = re.compile(
    r"([ \t]*)(?:(?:[\w, ]+=[ \t]*)?(?:!(?!=)|%%?[A-Za-z])|\?|[\w.]+\?+[ \t]*$|pip3? install )"
)


def parse(text: str, filename: str, is_cell: bool = False, tries: float = math.inf) -> tuple[ast.Module, str]:
    """With the text that was parsed, in which every line keeps its number.

    The parser finds the commands, so that no line of Python is taken for one. Each takes a try.
    """
    magic = _CELL_MAGIC.match(text) if is_cell else None
    if magic and magic[1] not in _BODY_IS_PYTHON and not magic[2].strip().endswith(".py"):
        return ast.Module([], []), ""
    while True:
        try:
            tree = ast.parse(text, filename)
            return _Exported(filename).visit(tree) if EXPORTED in text else tree, text
        except SyntaxError as error:
            if (tries := tries - 1) < 1 or (mended := _without_command(text, error.lineno or 0)) is None:
                raise
            text = mended


class _Exported(ast.NodeTransformer):
    """Reads `get_ipython().run_cell_magic(...)` and its like as the magics that they stand for."""

    def __init__(self, filename: str) -> None:
        self._filename = filename

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        match node.value:
            case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
                texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            case _:
                return node
        match method, texts:
            case "run_cell_magic", [name, options, body]:
                cell = f"%%{name} {options}\n{body}"
            case "run_line_magic" | "magic", _:
                cell = "%" + " ".join(texts)
            case _:
                cell = ""
        try:
            statements = parse(cell, self._filename, is_cell=True)[0].body or [ast.Pass()]
        except SyntaxError:  # As in the notebook, that costs only this cell.
            return node
        for each in (each for statement in statements for each in ast.walk(statement)):
            ast.copy_location(each, node)
        return statements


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
