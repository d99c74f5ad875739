"""`grader check`: prove exercises sound."""

import sys
from functools import partial
from pathlib import Path

import click

from grader.authoring.build import build
from grader.authoring.review import review
from grader.cli.findings import each_exercise, folders_argument, show_review
from grader.sandbox.faults import SandboxFault
from grader.sandbox.warm import Sandbox


@click.command()
@folders_argument
def check(folders: tuple[Path, ...]) -> None:
    """Prove exercises sound. A FOLDER is one exercise or holds several.

    Exits with 0 if all are sound, perhaps with warnings, and with 1 if not.
    """
    try:
        with Sandbox() as sandbox:
            all_sound = each_exercise(folders, partial(_check, sandbox))
    except SandboxFault as fault:
        raise click.ClickException(str(fault)) from None
    sys.exit(0 if all_sound else 1)


def _check(sandbox: Sandbox, path: Path, files: dict[str, bytes]) -> None:
    show_review(path, review(sandbox, build(sandbox, files), files))
