"""`grader submit`: send a file to a running server. It runs on any system, so it imports no sandbox."""

import secrets
import sys
import time
from io import TextIOWrapper
from typing import Any, BinaryIO

import click

from grader.cli import tables
from grader.cli.client import Client, ServerError, url_option
from grader.cli.verdicts import EXIT_STATUS
from grader.engine.model.report import Report
from grader.engine.model.source import MAX_SOURCE_BYTES, TOO_LARGE, decode_text

_WAIT = {"wait": 20}  # seconds, well within what proxies allow
_PAUSES = (0.5, 1, 2, 4, 8, 15)  # between tries


@click.command()
@click.argument("slug")
@click.argument("file", type=click.File("rb"))
@click.option("--run", is_flag=True, help="Only try the visible cases. It uses no attempt.")
@click.option(
    "--course",
    envvar="GRADER_COURSE",
    required=True,
    show_envvar=True,
    help="The course's short name, as in its address.",
)
@url_option
def submit(slug: str, file: BinaryIO, run: bool, course: str, url: str) -> None:
    """Submit FILE to the exercise SLUG, and print its report.

    Your personal token comes from GRADER_TOKEN. Exits with 0 if it passed, 1 if it failed or was invalid, and
    2 if it was not graded.
    """
    client, source = Client(url), file.read(MAX_SOURCE_BYTES + 1)
    if len(source) > MAX_SOURCE_BYTES:
        raise click.BadParameter(TOO_LARGE, param_hint="FILE")
    kind, retry_key = "runs" if run else "submissions", {"Idempotency-Key": secrets.token_hex(16)}
    path, body = ("courses", course.strip(), "exercises", slug, kind), {"source": decode_text(source)}
    try:
        # With no wait, so that we know it is stored even if the server goes away while grading.
        response = _persist(client, "POST", *path, json=body, headers=retry_key)
    except ServerError as error:
        if error.may_pass and not run:
            advice = "It may have arrived: look at your history before you send it again."
            raise ServerError(f"{error.message} {advice}") from None
        raise
    report = _report(client, kind, response)
    if isinstance(sys.stdout, TextIOWrapper):  # Windows gives a pipe an encoding that lacks most characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    tables.show((file.name,), iter([report]))
    sys.exit(EXIT_STATUS[report.verdict])


def _report(client: Client, kind: str, response: dict[str, Any]) -> Report:
    try:
        while not (response := _persist(client, "GET", kind, response["id"], params=_WAIT))["report"]:
            place = f"Number {response['place']} in line" if response["place"] else "Being graded"
            if response.get("is_held"):
                place = "It is on hold until staff mend the exercise, so you need not wait here"
            click.echo(f"It has arrived. {place}.", err=True)
            time.sleep(client.pause or 1)
    except ServerError as error:
        if kind == "submissions":
            advice = "Your submission is stored, and its report will be in your history."
            raise ServerError(f"{error.message} {advice}") from None
        raise
    return Report.model_validate(response["report"])


def _persist(client: Client, method: str, *path: str, **options: Any) -> Any:
    for pause in _PAUSES:
        try:
            return client.send(method, *path, **options)
        except ServerError as error:
            if not error.may_pass:
                raise
            click.echo(f"{error.message} Trying again.", err=True)
            time.sleep(max(pause, client.pause))
    return client.send(method, *path, **options)
