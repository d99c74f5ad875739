"""`grader check`: prove exercises sound."""

import sys
from pathlib import Path

import click

from grader.authoring.build import build
from grader.authoring.files import SOLUTION
from grader.authoring.folder import MANIFEST, find_exercises, read_folder
from grader.authoring.problems import BrokenExercise
from grader.authoring.review import Review, review
from grader.judging.rendering import printable
from grader.judging.wording import count
from grader.sandbox.faults import SandboxFault
from grader.sandbox.warm import Sandbox


@click.command()
@click.argument("folders", metavar="FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
def check(folders: tuple[Path, ...]) -> None:
    """Prove exercises sound. A FOLDER is one exercise or holds several.

    Exits with 0 if all are sound, perhaps with warnings, and with 1 if not.
    """
    try:
        with Sandbox() as sandbox:
            sound = [_check_folder(sandbox, folder) for folder in folders]
    except SandboxFault as fault:
        raise click.ClickException(str(fault)) from None
    sys.exit(0 if all(sound) else 1)


def _check_folder(sandbox: Sandbox, folder: Path) -> bool:
    exercises = find_exercises(folder.parent if folder.name == MANIFEST else folder)
    if not exercises:
        cause = f"there is no {MANIFEST} in or below it" if folder.is_dir() else "there is no such folder"
        _say("broken", "red", folder, cause)
    sound = [_check_exercise(sandbox, path) for path in exercises]
    return bool(sound) and all(sound)


def _check_exercise(sandbox: Sandbox, path: Path) -> bool:
    try:
        files = read_folder(path)
        exercise = build(sandbox, files)
    except BrokenExercise as broken:
        _say("broken", "red", path, count(len(broken.problems), "problem"))
        for problem in broken.problems:
            click.echo(f"  {problem}")
        return False
    _say(
        "sound",
        "green",
        path,
        f"{count(len(exercise.cases), 'case')}, {count(len(exercise.mistakes), 'mistake')}",
    )
    _show_review(review(sandbox, exercise, files))
    return True


def _show_review(found: Review) -> None:
    for warning in found.warnings:
        click.echo(f"  {click.style('warning', fg='yellow')}: {warning}")
    if not found.mutants_tried:
        return
    untried = " There was no time for more." if found.out_of_time else ""
    caught = found.mutants_tried - len(found.survivors)
    click.echo(
        f"  The cases catch {caught} of {count(found.mutants_tried, 'change')} to the reference.{untried}"
    )
    for survivor in found.survivors:
        click.echo(f"  {SOLUTION}, line {survivor.line}: no case notices this change. Is it still right?")
        for line in printable(survivor.diff).split("\n"):
            click.secho(f"    {line}", fg="green" if line[0] == "+" else "red")


def _say(state: str, colour: str, path: Path, detail: str) -> None:
    click.echo(f"{click.style(state, fg=colour, bold=True)} {printable(str(path))}: {detail}")
