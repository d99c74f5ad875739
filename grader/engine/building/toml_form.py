"""The fields of exercise.toml and lesson.toml as typed text. Writing touches only the keys that changed.

Nothing is validated here. What is typed is always stored, and `build` says what is wrong with it.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Table

from grader.engine.building.manifest import MAX_CASES
from grader.engine.building.toml_size import toml_excess
from grader.engine.model.tidying import tidy

MAX_ROWS = MAX_CASES  # in any one list of the form

SETTINGS = (
    "title",
    "limits.cpu_seconds",
    "limits.memory_mib",
    "compare.abs",
    "compare.rel",
    "compare.order",
    "compare.types",
)
CASE_KEYS = ("name", "given", "call", "returns", "raises", "hint", "repeat", "points", "visible")
_NUMBERS = {"cpu_seconds", "memory_mib", "abs", "rel", "repeat", "points"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class NeedsRawEditing(Exception):
    """It is not TOML, or has a shape that fields cannot show."""


@dataclass(frozen=True)
class CaseRow:
    values: dict[str, str]  # by CASE_KEYS; `visible` is "yes" or empty
    origin: str = ""  # its name when it was read, which finds its comments and other keys
    remove: bool = False


@dataclass(frozen=True)
class ManifestFields:
    settings: dict[str, str]  # by SETTINGS
    cases: list[CaseRow] = field(default_factory=list)


def read_manifest(text: str) -> ManifestFields:
    document = _parse(text)
    rows = [{key: _shown(table, key) for key in CASE_KEYS} for table in _cases(document)]
    settings = {}
    for setting in SETTINGS:
        section, _, key = setting.rpartition(".")
        settings[setting] = _shown(document.get(section, {}) if section else document, key)
    return ManifestFields(settings, [CaseRow(values, values["name"]) for values in rows])


def write_manifest(text: str, fields: ManifestFields) -> str:
    document = _parse(text)
    before = document.as_string()
    _write_cases(document, fields.cases)
    for setting, typed in fields.settings.items():
        section, _, key = setting.rpartition(".")
        if section and section not in document and typed.strip():
            document[section] = tomlkit.table()
        _put(document.get(section, {}) if section else document, key, typed)
    return text if (after := document.as_string()) == before else after


def read_hints(text: str) -> list[str]:
    hints = _parse(text).unwrap().get("hints", [])
    if (
        not isinstance(hints, list)
        or len(hints) > MAX_ROWS
        or not all(isinstance(hint, str) for hint in hints)
    ):
        raise NeedsRawEditing
    return list(map(as_in_a_box, hints))


def write_hints(text: str, hints: list[str]) -> str:
    before, after = ([hint.strip() for hint in each if hint.strip()] for each in (read_hints(text), hints))
    if before == after:
        return text
    document = _parse(text)
    array = document.setdefault("hints", tomlkit.array().multiline(True))
    while len(array) > len(after):
        array.pop()
    for index, hint in enumerate(after):
        if index == len(array):
            array.append(_string(hint))
        elif array[index].strip() != hint:
            array[index] = _string(hint)
    return document.as_string()


def as_in_a_box(text: str) -> str:
    """What a browser hands back for this text, if nobody touches it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def _parse(text: str) -> tomlkit.TOMLDocument:
    if toml_excess(tidied := tidy(text)):
        raise NeedsRawEditing
    try:
        document = tomlkit.parse(tidied.removesuffix("\n") + "\n" if text else "")
        document.unwrap()  # Some repeated keys come to light only here.
    except (TOMLKitError, RecursionError, ValueError):
        raise NeedsRawEditing from None
    return document


def _cases(document: tomlkit.TOMLDocument) -> list[Table]:
    cases = document.get("cases")
    if cases is not None and (not isinstance(cases, AoT) or len(cases) > MAX_ROWS):
        raise NeedsRawEditing
    return list(cases or ())


def _write_cases(document: tomlkit.TOMLDocument, rows: list[CaseRow]) -> None:
    unclaimed = dict(enumerate(_cases(document)))
    unwanted, added = [], []
    for row in rows:
        wanted = not row.remove and any(value.strip() for value in row.values.values())
        # By its new name too, so that a form that is sent twice adds nothing twice.
        names = (row.origin, row.values["name"])
        matches = (i for name in names for i, table in unclaimed.items() if _shown(table, "name") == name)
        if (index := next(matches, None)) is not None:
            table = unclaimed.pop(index)
            unwanted += [] if wanted else [index]
        else:
            table = tomlkit.table()
            added += [table] if wanted else []
        for key, typed in row.values.items() if wanted else ():
            _put(table, key, typed)
    for table in added:
        if document.as_string()[-2:] != "\n\n":
            table.trivia.indent = "\n"
        document.setdefault("cases", tomlkit.aot()).append(table)
    for index in sorted([*unwanted, *unclaimed], reverse=True):
        _remove_case(document["cases"], index)


def _remove_case(cases: Any, index: int) -> None:
    """A comment above a case is parsed as the end of the one before, and must outlive that one."""
    ending = list(takewhile(lambda entry: entry[0] is None, reversed(cases[index].value.body)))
    comment = "".join(item.as_string() for _, item in reversed(ending)).lstrip("\n")
    if index + 1 < len(cases):
        cases[index + 1].trivia.indent = comment + cases[index + 1].trivia.indent
    del cases[index]


def _shown(table: Any, key: str) -> str:
    if not isinstance(table, dict):
        raise NeedsRawEditing
    value = table.get(key)
    if value is None or (key == "visible" and isinstance(value, bool)):
        return "yes" if value else ""
    if key in _NUMBERS and isinstance(value, tomlkit.items.Integer | tomlkit.items.Float):
        return value.as_string()
    if key == "visible" or not isinstance(value, str):
        raise NeedsRawEditing
    return as_in_a_box(str(value))


def _put(table: Any, key: str, typed: str) -> None:
    if typed == _shown(table, key):
        return
    if not typed.strip():
        table.pop(key, None)
    elif key == "visible":
        table[key] = True
    else:
        table[key] = _number(typed.strip()) if key in _NUMBERS else _string(typed)


def _number(typed: str) -> object:
    try:
        return int(typed) if _INTEGER.fullmatch(typed) else float(typed)
    except ValueError:
        return _string(typed)


def _string(typed: str) -> object:
    # TOML drops a line break that follows the opening quotes.
    text = typed.lstrip("\n")
    return tomlkit.string(text, multiline="\n" in text)
