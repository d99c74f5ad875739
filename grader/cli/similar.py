"""`grader similar`: rank pairs of hand-ins by the code that they share, with no server or database."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from grader.cli.grade import CannotGrade, build_named
from grader.engine.hand_in.choosing import listing_for
from grader.engine.hand_in.files import BadHandIn, HandIn
from grader.engine.hand_in.receiving import code_files, uploads_at
from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.plurals import count
from grader.engine.model.rendering import printable
from grader.engine.model.report import percent
from grader.engine.sandbox.warm import Sandbox
from grader.engine.similarity.fingerprints import given_code
from grader.engine.similarity.pairs import Work, similar_pairs


@click.command()
@click.argument("exercise")
@click.argument("files", metavar="HAND-IN...", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--json", "as_json", is_flag=True, help="Print one pair a line, the most similar first.")
def similar(exercise: str, files: tuple[str, ...], as_json: bool) -> None:
    """List the pairs of hand-ins that share unusual code. EXERCISE is a folder or a bundled slug.

    A hand-in is a .py file, a notebook, a zip or a folder. Give the whole class's, since whatever much of
    the class shares is left out. Students' code is never run.

    Exits with 0 whatever it finds, and with 2 if it could not compare.
    """
    with Sandbox() as sandbox:
        built = build_named(sandbox, exercise)
    read: list[str] = []
    pairs = similar_pairs(_works(files, built, read), given_code(built))
    if not read:
        raise CannotGrade("None of the hand-ins can be read.")
    for pair in pairs:
        a, b = read[pair.a], read[pair.b]
        if as_json:
            click.echo(json.dumps({"a": a, "b": b, "similarity": pair.similarity}))
        else:
            click.echo(printable(f"{percent(pair.similarity):>5}  {count(pair.lines, 'line'):>9}  {a}  {b}"))
    if not as_json:
        click.echo(f"{count(len(pairs), 'pair')} to look at, among {count(len(read), 'hand-in')}.")
        if pairs:
            click.echo("This is evidence for you to weigh, not a finding of copying.")


def _works(files: tuple[str, ...], exercise: BuiltExercise, read: list[str]) -> Iterator[Work]:
    """Adds the path of each to `read`."""
    for path in {Path(path).resolve(): path for path in files}.values():
        try:
            code = listing_for(HandIn(code_files(uploads_at(Path(path)))), exercise)
        except (BadHandIn, OSError) as error:
            click.echo(printable(f"{path} is left out. {error}"), err=True)
            continue
        read.append(path)
        yield Work(code, author=len(read))
