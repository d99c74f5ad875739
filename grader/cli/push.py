"""`grader push`: publish exercises to a running server. It runs on any system, so it imports no sandbox."""

import sys
from pathlib import Path
from typing import Any

import click
from pydantic import TypeAdapter

from grader.cli.client import Client, ServerError, url_option
from grader.cli.findings import each_exercise, folders_argument, say, show_review
from grader.engine.building.archive import zip_on_disk
from grader.engine.building.findings import Review
from grader.engine.building.origin import ORIGIN_FILE, Origin, parse_origin
from grader.engine.building.paths import SLUG_RULE, is_slug, slug_from
from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.model.blobs import Files


@click.command()
@folders_argument
@click.option("--course", required=True, help="The course's short name, as in its address.")
@url_option
@click.option("--check", is_flag=True, help="Only check them there. Nothing is stored.")
@click.option(
    "--practice/--no-practice", default=None, help="Whether students see them outside an assignment."
)
@click.option("--force", is_flag=True, help="Replace what was published after a folder was downloaded.")
def push(
    folders: tuple[Path, ...], course: str, url: str, check: bool, practice: bool | None, force: bool
) -> None:
    """Publish exercises to a course. A FOLDER is one exercise or holds several.

    The API token comes from GRADER_TOKEN. Exits with 0 if all are sound, with 1 if some are not, and with 2
    if the server refused or did not answer.
    """
    client, pushed = Client(url), dict[str, Path]()
    options = {"check": check} | ({} if practice is None else {"practice": practice})

    def push_one(path: Path, files: Files) -> None:
        folder = path.resolve()
        if not is_slug(slug := slug_from(folder.name)):
            raise BrokenExercise(Problem(folder.name, f"Rename this folder. {SLUG_RULE}"))
        if pushed.setdefault(slug, folder) != folder:
            raise BrokenExercise(
                Problem(folder.name, f"It would replace {pushed[slug]}, which has the same slug.")
            )
        origin = _origin(folder, course)
        based = {"revision": origin.revision} if origin and not force else {}
        response = _put(client, course, slug, files, {**options, **based})
        if check:
            show_review(path, TypeAdapter(Review).validate_python(response["review"]))
            return
        _show_publication(path, response, f"{client.url}/courses/{course}/regrades/{slug}")
        if origin:
            _move_origin(folder, origin, response["exercise"]["revision"])

    sys.exit(0 if each_exercise(folders, push_one) else 1)


def _origin(folder: Path, course: str) -> Origin | None:
    """What the folder builds on, if it was downloaded from this course."""
    try:
        origin = parse_origin((folder / ORIGIN_FILE).read_bytes())
    except OSError:
        return None
    return origin if origin and origin.course == course else None


def _move_origin(folder: Path, origin: Origin, revision: str) -> None:
    try:
        (folder / ORIGIN_FILE).write_bytes(origin.model_copy(update={"revision": revision}).as_bytes())
    except OSError as error:
        click.echo(f"  {ORIGIN_FILE} cannot be written ({error.strerror}), so the next push needs --force.")


def _put(client: Client, course: str, slug: str, files: Files, options: dict[str, object]) -> Any:
    try:
        with zip_on_disk(slug, files) as file:
            body = {"content": file, "headers": {"Content-Type": "application/zip"}}
            return client.send("PUT", "courses", course, "exercises", slug, params=options, **body)
    except ServerError as error:
        if problems := error.problem.get("problems"):
            raise BrokenExercise(*TypeAdapter(list[Problem]).validate_python(problems)) from None
        if differences := error.problem.get("differences"):
            advice = "Lines marked - are theirs. Copy in any that you want, and push with --force."
            lines = [f"{each['name']}\n{each['diff']}" for each in differences]
            raise ServerError("\n".join([f"{slug}: {error.message}", *lines, advice])) from None
        raise


def _show_publication(path: Path, response: dict[str, Any], regrade_url: str) -> None:
    changed, exercise = response["changed"], response["exercise"]
    say(
        "published" if changed else "unchanged",
        path,
        f"version {exercise['version']}. {exercise['audience']}",
    )
    if response.get("is_owed_a_regrade"):
        click.echo(f"  A regrade is owed. Earlier submissions keep their marks until then: {regrade_url}")
    if lost := response.get("lost_markings"):
        click.echo(
            f"  Markings that use what the rubric no longer has: {lost}. "
            "Settle them under Release hand marks, in the gradebook."
        )
    if changed and exercise["has_draft"]:
        click.echo("  A draft in the browser's editor does not have these changes.")
