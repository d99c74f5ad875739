"""`grader check`: prove exercises sound."""

import sys
from functools import partial
from pathlib import Path

import click

from grader.cli.findings import each_exercise, folders_argument, say, show_problems, show_review
from grader.engine.building.build import build
from grader.engine.building.outline import check_outline, outline_files
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.review import review
from grader.engine.model.blobs import Files
from grader.engine.model.plurals import count
from grader.engine.sandbox.faults import SandboxFault
from grader.engine.sandbox.warm import Sandbox


@click.command()
@folders_argument
def check(folders: tuple[Path, ...]) -> None:
    """Prove exercises sound. A FOLDER is one exercise or holds several.

    Its course.toml and course.md are checked too, if it has them.

    Exits with 0 if all are sound, perhaps with warnings, and with 1 if not.
    """
    outlines = [_check_outline(folder) for folder in folders if outline_files(folder)]
    try:
        with Sandbox() as sandbox:
            all_sound = each_exercise(folders, partial(_check, sandbox))
    except SandboxFault as fault:
        raise click.ClickException(str(fault)) from None
    sys.exit(0 if all_sound and all(outlines) else 1)


def _check_outline(folder: Path) -> bool:
    try:
        outline = check_outline(folder)
    except BrokenExercise as broken:
        show_problems(folder, broken)
        return False
    say(
        "sound",
        folder,
        f'the course "{outline.title}", which lists {count(len(outline.exercises), "exercise")}',
    )
    return True


def _check(sandbox: Sandbox, path: Path, files: Files) -> None:
    show_review(path, review(sandbox, build(sandbox, files), files))
