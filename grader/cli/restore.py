"""`grader restore`"""

from pathlib import Path

import click

from grader.cli.operating import plain_errors
from grader.services.ops import backup
from grader.settings import load_settings


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="If there is a database already, move it aside.")
def restore(file: Path, replace: bool) -> None:
    """Make the backup in FILE the SQLite database. Stop `grader serve` first."""
    with plain_errors():
        settings = load_settings()
        kept = backup.restore(settings, file, replace=replace)
    click.echo(f"Restored {click.format_filename(file)} to {settings.sqlite_file}")
    if kept:
        click.echo(f"What was there is kept in {kept}")
