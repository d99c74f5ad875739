"""What the commands that run the service share: their log, and errors of one line."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from grader.cli import logs
from grader.engine.building.problems import BrokenExercise
from grader.engine.sandbox.faults import SandboxFault
from grader.services.core.errors import DatabaseUnavailable, ServiceError
from grader.settings import BadSettings, Settings, load_settings, without_credentials


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn each problem that an operator can mend into its cause and fix, with no traceback."""
    try:
        yield
    except DatabaseUnavailable as outage:
        raise click.ClickException(database_problem(load_settings(), outage)) from outage
    except BrokenExercise as broken:
        raise click.ClickException(f"A bundled exercise is broken, so reinstall grader: {broken}") from broken
    except (BadSettings, SandboxFault, ServiceError) as problem:
        raise click.ClickException(str(problem)) from problem


def database_problem(settings: Settings, outage: DatabaseUnavailable) -> str:
    cause = outage.cause.rstrip(".")
    if settings.database_url:
        return (
            f"Cannot use the database at {without_credentials(settings.database_url)}: {cause}. "
            "Check GRADER_DATABASE_URL, and that PostgreSQL is running."
        )
    return (
        f"Cannot use the database in {settings.data_dir}: {cause}. "
        "Check that this user can write there and that the disk has room, or set GRADER_DATA_DIR."
    )


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logs.TextLines() if sys.stderr.isatty() else logs.JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("grader").setLevel(logging.INFO)
    logging.captureWarnings(True)
    threading.excepthook = logs.log_thread_failure
    # Celery gives its pool's logger a format of its own, unless that has a handler already.
    pool = logging.getLogger("multiprocessing")
    pool.handlers, pool.propagate = logging.root.handlers[:], False
