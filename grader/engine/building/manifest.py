"""The schema of exercise.toml."""

import re
from collections import Counter
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictBool

from grader.engine.building.folder import MANIFEST
from grader.engine.building.problems import Problem, refuse_if_any
from grader.engine.building.schema import Name, Prose, read_toml
from grader.engine.hand_in.files import module_name
from grader.engine.model.exercise import CodeRules, Limits, Tolerance
from grader.engine.model.frozen import Frozen

MAX_CASES = 1000
MAX_REPEAT = 1000
MAX_HAND_IN_FILES = 100


def _hand_in_path(path: str) -> str:
    if not re.fullmatch(r"(\w[\w -]*/)*\w[\w -]*\.(py|ipynb)", path):
        raise ValueError("must name a .py file or a notebook, such as layers.py or nets/two_layer.py")
    return path


HandInPath = Annotated[Name, AfterValidator(_hand_in_path)]


class CaseEntry(Frozen):
    name: Name
    call: str
    given: str | None = None
    returns: str | None = None
    raises: Name | None = None
    visible: StrictBool = False
    repeat: int = Field(default=1, ge=1, le=MAX_REPEAT, strict=True)
    points: float = Field(default=1, ge=0, le=1e6, strict=True)
    hint: Prose | None = None
    compare: Tolerance = Tolerance()


class Manifest(Frozen):
    format: Literal[1] = 1
    title: Name
    files: list[HandInPath] = Field(default=[], max_length=MAX_HAND_IN_FILES)
    packages: list[Name] = Field(default=[], max_length=20)
    forbid: CodeRules | None = None
    compare: Tolerance = Tolerance()
    limits: Limits = Limits()
    cases: list[CaseEntry] = Field(min_length=1, max_length=MAX_CASES)

    def tolerance_of(self, case: CaseEntry) -> Tolerance:
        """A case's own settings replace the exercise's one by one."""
        return self.compare.model_copy(update=case.compare.model_dump(exclude_unset=True))


def parse_manifest(text: str) -> Manifest:
    manifest = read_toml(text, Manifest, MANIFEST)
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
    if len({module_name(path.lower()) for path in manifest.files}) < len(manifest.files):
        problems.append(Problem(MANIFEST, "files names one file twice."))
    if not any(case.points for case in manifest.cases):
        problems.append(Problem(MANIFEST, "At least one case must be worth points."))
    return problems
