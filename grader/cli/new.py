"""`grader new`"""

from pathlib import Path

import click

from grader.engine.building.paths import SLUG_RULE, is_slug
from grader.engine.building.template import new_exercise


@click.command()
@click.argument("folder", metavar="SLUG", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a sound exercise to start from, in a new folder named SLUG."""
    if not is_slug(folder.name):
        raise click.BadParameter(SLUG_RULE, param_hint="SLUG")
    try:
        folder.mkdir(parents=True)
        for name, data in new_exercise(folder.name).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise click.ClickException(f"Cannot create {folder}: {error.strerror}.") from None
    click.echo(f"Wrote {folder}. Edit its files, then run: grader check {folder}")
