"""The files that describe a course, beside its exercises' folders."""

from dataclasses import dataclass
from pathlib import Path

from grader.authoring.figures import figure_problems
from grader.authoring.files import Files
from grader.authoring.problems import refuse_if_any
from grader.authoring.schema import Name, read_toml
from grader.judging.frozen import Frozen

MANIFEST, PAGE = "course.toml", "course.md"


class _Manifest(Frozen):
    title: Name = "Starter course"
    exercises: tuple[Name, ...] = ()


@dataclass(frozen=True)
class Outline:
    title: str
    exercises: tuple[str, ...]  # slugs, in order
    page: str  # Markdown


def read_outline(folder: Path) -> Outline:
    """Both files are optional."""
    files = Files(
        {name: (folder / name).read_bytes() for name in (MANIFEST, PAGE) if (folder / name).exists()}
    )
    manifest = read_toml(files.text(MANIFEST) or "", _Manifest, MANIFEST)
    page = files.text(PAGE) or ""
    refuse_if_any(figure_problems(page, PAGE))
    return Outline(manifest.title, manifest.exercises, page)
