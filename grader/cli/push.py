"""`grader push`: publish exercises to a running server. It runs on any system, so it imports no sandbox."""

import sys
from pathlib import Path
from typing import Any

import click
from pydantic import TypeAdapter

from grader.cli.client import Client, ServerError, url_option
from grader.cli.findings import each_exercise, folders_argument, say, show_review
from grader.engine.building.archive import write_zip
from grader.engine.building.findings import Review
from grader.engine.building.paths import SLUG_RULE, is_slug, slug_from
from grader.engine.building.problems import BrokenExercise, Problem


@click.command()
@folders_argument
@click.option("--course", required=True, help="The course's short name, as in its address.")
@url_option
@click.option("--check", is_flag=True, help="Only check them there. Nothing is stored.")
@click.option(
    "--practice/--no-practice", default=None, help="Whether students see them outside an assignment."
)
def push(folders: tuple[Path, ...], course: str, url: str, check: bool, practice: bool | None) -> None:
    """Publish exercises to a course. A FOLDER is one exercise or holds several.

    The API token comes from GRADER_TOKEN. Exits with 0 if all are sound, with 1 if some are not, and with 2
    if the server refused or did not answer.
    """
    client, pushed = Client(url), dict[str, Path]()
    options = {"check": check} | ({} if practice is None else {"practice": practice})

    def push_one(path: Path, files: dict[str, bytes]) -> None:
        folder = path.resolve()
        if not is_slug(slug := slug_from(folder.name)):
            raise BrokenExercise(Problem(folder.name, f"Rename this folder. {SLUG_RULE}"))
        if pushed.setdefault(slug, folder) != folder:
            raise BrokenExercise(
                Problem(folder.name, f"It would replace {pushed[slug]}, which has the same slug.")
            )
        response = _put(client, course, slug, files, options)
        if check:
            show_review(path, TypeAdapter(Review).validate_python(response["review"]))
        else:
            _show_publication(path, response["changed"], response["exercise"])

    sys.exit(0 if each_exercise(folders, push_one) else 1)


def _put(client: Client, course: str, slug: str, files: dict[str, bytes], options: dict[str, bool]) -> Any:
    body = {"content": write_zip(slug, files), "headers": {"Content-Type": "application/zip"}}
    try:
        return client.send("PUT", "courses", course, "exercises", slug, params=options, **body)
    except ServerError as error:
        if problems := error.problem.get("problems"):
            raise BrokenExercise(*TypeAdapter(list[Problem]).validate_python(problems)) from None
        raise


def _show_publication(path: Path, changed: bool, exercise: dict[str, Any]) -> None:
    say(
        "published" if changed else "unchanged",
        path,
        f"version {exercise['version']}. {exercise['audience']}",
    )
    if changed and exercise["has_submissions"]:
        click.echo(
            "  Earlier submissions keep their marks. If it grades differently, regrade in the browser."
        )
    if changed and exercise["has_draft"]:
        click.echo("  A draft in the browser's editor does not have these changes.")
