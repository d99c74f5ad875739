"""The files that describe a course, beside its exercises' folders."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from grader.engine.building.figures import figure_problems
from grader.engine.building.files import TextFiles
from grader.engine.building.folder import find_exercises
from grader.engine.building.problems import BrokenExercise, Problem, refuse_if_any
from grader.engine.building.schema import Name, read_toml
from grader.engine.model.frozen import Frozen
from grader.engine.model.names import did_you_mean

MANIFEST, PAGE = "course.toml", "course.md"


class _Manifest(Frozen):
    title: Name = "Starter course"
    exercises: tuple[Name, ...] = ()
    homeworks: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Outline:
    title: str
    exercises: tuple[str, ...]  # slugs, in order
    page: str  # Markdown
    homeworks: tuple[str, ...]  # those exercises that are slow to build, and may lack their packages


def outline_files(folder: Path) -> list[Path]:
    """Those that it has, in any letter case. Both are optional."""
    return sorted(path for path in folder.glob("*") if path.name.lower() in (MANIFEST, PAGE))


def read_outline(folder: Path) -> Outline:
    files = TextFiles({path.name: _contents(path) for path in outline_files(folder)})
    manifest = read_toml(files.text(MANIFEST) or "", _Manifest, MANIFEST)
    page = files.text(PAGE) or ""
    refuse_if_any(figure_problems(page, PAGE))
    return Outline(manifest.title, manifest.exercises, page, manifest.homeworks)


def check_outline(folder: Path) -> Outline:
    """Also holds its list against the exercises' folders. One that is not listed just comes last."""
    outline, slugs = read_outline(folder), [path.name for path in find_exercises(folder)]
    problems = []
    for slug, times in Counter(outline.exercises).items():
        if slug not in slugs:
            advice = f": did you mean {near}?" if (near := did_you_mean(slug, slugs)) else "."
            problems.append(Problem(MANIFEST, f"It lists {slug}, but no exercise has that name{advice}"))
        elif times > 1:
            problems.append(Problem(MANIFEST, f"It lists {slug} more than once."))
    problems += [
        Problem(MANIFEST, f"It lists {slug} in homeworks, but not in exercises.")
        for slug in outline.homeworks
        if slug not in outline.exercises
    ]
    refuse_if_any(problems)
    return outline


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BrokenExercise(Problem(path.name, f"It cannot be read: {error.strerror}.")) from None
