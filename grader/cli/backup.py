"""`grader backup`"""

from pathlib import Path

import click

from grader.cli.operating import plain_errors
from grader.services.ops.backup import back_up
from grader.settings import load_settings


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the SQLite database to FILE, which must not exist yet. Safe while serving."""
    with plain_errors():
        settings = load_settings()
        back_up(settings, file)
    click.echo(f"Backed up {settings.sqlite_file} to {click.format_filename(file)}")
