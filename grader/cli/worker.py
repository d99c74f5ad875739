"""`grader worker`"""

import os
import sys

import click


@click.command()
@click.option(
    "--concurrency",
    type=click.IntRange(1, 256),
    help="How many new submissions to grade at once.  [default: one for each CPU, from 2 to 8]",
)
def worker(concurrency: int | None) -> None:
    """Grade submissions as a Celery worker. Needs GRADER_DATABASE_URL and GRADER_REDIS_URL."""
    # -P keeps a folder named "worker" in the current one from standing in for ours.
    command = [sys.executable, "-P", "-m", "worker"]
    os.execv(sys.executable, [*command, str(concurrency)] if concurrency else command)
