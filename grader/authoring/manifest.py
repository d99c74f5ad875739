"""The schema of exercise.toml, and its errors in an author's words."""

import tomllib
from collections import Counter
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field, StrictBool, ValidationError
from pydantic_core import ErrorDetails

from grader.authoring.folder import MANIFEST
from grader.authoring.problems import BrokenExercise, Problem, refuse_if_any
from grader.judging.exercise import Frozen, Limits, Tolerance
from grader.judging.rendering import printable
from grader.judging.tidying import tidy
from grader.judging.wording import did_you_mean

MAX_CASES = 1000
MAX_REPEAT = 1000


def _clean(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return printable(text.strip())


Name = Annotated[str, Field(max_length=200), AfterValidator(_clean)]
Prose = Annotated[str, Field(max_length=5000), AfterValidator(_clean)]


class CaseEntry(Frozen):
    name: Name
    call: str
    given: str | None = None
    returns: str | None = None
    raises: Name | None = None
    visible: StrictBool = False
    repeat: int = Field(1, ge=1, le=MAX_REPEAT, strict=True)
    points: float = Field(1, ge=0, le=1e6, strict=True)
    hint: Prose | None = None
    compare: Tolerance = Tolerance()


class Manifest(Frozen):
    format: Literal[1] = 1
    title: Name
    compare: Tolerance = Tolerance()
    limits: Limits = Limits()
    cases: list[CaseEntry] = Field(min_length=1, max_length=MAX_CASES)

    def tolerance_of(self, case: CaseEntry) -> Tolerance:
        """A case's own settings replace the exercise's one by one."""
        return self.compare.model_copy(update=case.compare.model_dump(exclude_unset=True))


def parse_manifest(text: str) -> Manifest:
    try:
        table = tomllib.loads(tidy(text))  # its strings and comments are written like Python's
    except tomllib.TOMLDecodeError as error:
        raise BrokenExercise(Problem(MANIFEST, f"This is not valid TOML: {error}.")) from None
    except RecursionError:
        raise BrokenExercise(Problem(MANIFEST, "It is nested too deeply.")) from None
    try:
        manifest = Manifest.model_validate(table)
    except ValidationError as invalid:
        raise BrokenExercise(*(_problem(error, table) for error in invalid.errors())) from None
    refuse_if_any(_contradictions(manifest))
    return manifest


def _contradictions(manifest: Manifest) -> list[Problem]:
    uses = Counter(case.name for case in manifest.cases)
    problems = [Problem(MANIFEST, "Two cases have this name.", name) for name in uses if uses[name] > 1]
    problems += [
        Problem(MANIFEST, "Give returns or raises, not both.", case.name)
        for case in manifest.cases
        if case.returns is not None and case.raises
    ]
    if not any(case.points for case in manifest.cases):
        problems.append(Problem(MANIFEST, "At least one case must be worth points."))
    return problems


def _problem(error: ErrorDetails, table: dict[str, Any]) -> Problem:
    place, case = error["loc"], None
    if place[0] == "cases" and len(place) > 1 and isinstance(index := place[1], int):
        entry = table["cases"][index]
        name = entry.get("name") if isinstance(entry, dict) else None
        place, case = place[2:], name if isinstance(name, str) and name.strip() else f"number {index + 1}"
    key = ".".join(map(str, place)) or "It"
    if error["type"] == "extra_forbidden":
        return Problem(MANIFEST, _unknown_key(key, error["loc"]), case)
    if key == "cases" and error["type"] in ("missing", "too_short", "list_type"):
        return Problem(MANIFEST, "There are no cases. Start each one with a [[cases]] line.")
    if error["type"] == "missing":
        return Problem(MANIFEST, f"{key} is missing.", case)
    if error["type"] == "string_type":
        return Problem(MANIFEST, f'{key} must be text in quotes, such as "[1, 2]".', case)
    if key == "format" and isinstance(error["input"], int):
        return Problem(MANIFEST, "This version of grader reads format 1. Upgrade it to read a later one.")
    return Problem(MANIFEST, f"{key}: {error['msg'].removeprefix('Value error, ')}.", case)


def _unknown_key(key: str, place: tuple[int | str, ...]) -> str:
    model: type[BaseModel] = Manifest
    for step in place[:-1]:
        if isinstance(step, str):
            model = _model_within(model.model_fields[step].annotation)
    if near := did_you_mean(str(place[-1]), model.model_fields):
        return f"Unknown key {key}: did you mean {near}?"
    if place[-1] in Manifest.model_fields:
        return f"{place[-1]} belongs at the top of the file, above the first [table]."
    return f"Unknown key {key}. The keys here are {', '.join(model.model_fields)}."


def _model_within(annotation: Any) -> type[BaseModel]:
    while arguments := get_args(annotation):
        annotation = arguments[0]
    model: type[BaseModel] = annotation
    return model
