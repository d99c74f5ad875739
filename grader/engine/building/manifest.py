"""The schema of exercise.toml."""

from collections import Counter
from typing import Literal

from pydantic import Field, StrictBool

from grader.engine.building.folder import MANIFEST
from grader.engine.building.problems import Problem, refuse_if_any
from grader.engine.building.schema import Name, Prose, read_toml
from grader.engine.model.exercise import CodeRules, Limits, Tolerance
from grader.engine.model.frozen import Frozen

MAX_CASES = 1000
MAX_REPEAT = 1000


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
    if not any(case.points for case in manifest.cases):
        problems.append(Problem(MANIFEST, "At least one case must be worth points."))
    return problems
