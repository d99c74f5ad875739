"""Copying the SQLite database to one file while it is in use, and putting such a file back."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.engine import URL

from grader.services.core import data_folder
from grader.services.core.errors import ServiceError
from grader.settings import Settings
from grader.store.database import SQLITE_SIDE_FILES, sqlite_files
from grader.store.models import Submission
from grader.store.models.base import now
from grader.store.schema import schema_state


class CannotCopy(ServiceError):
    """A problem for the operator to mend, with its fix."""


def back_up(settings: Settings, target: Path) -> None:
    """`target` appears only once it is whole, checked and on disk."""
    database = _sqlite_file(settings, "pg_dump")
    with _plain_errors(f"Cannot back up {database} to {target}"):
        if not database.exists():
            raise CannotCopy(
                f"There is no database in {settings.data_dir}. Set GRADER_DATA_DIR to its folder."
            )
        if os.path.lexists(target):
            raise CannotCopy(f"{target} exists already. Name a new file.")
        try:
            with data_folder.locked(settings.data_dir), _checked_copy(database, target.parent) as copy:
                target.touch(mode=0o600, exist_ok=False)  # Another backup may have taken the name meanwhile.
                copy.replace(target)
        except sqlite3.OperationalError as error:
            # Even to read, SQLite must create its side files, unless they are there already.
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                data_folder.check_writable(settings.data_dir, sqlite_files(database))
            raise
        _sync(target.parent)


def restore(settings: Settings, backup: Path, *, replace: bool) -> Path | None:
    """Gives the folder that the present database was moved to, if there was one."""
    database = _sqlite_file(settings, "pg_restore")
    data_folder.check_writable(database.parent)
    with (
        _plain_errors(f"Cannot restore {backup} to {database}"),
        data_folder.locked(database.parent, alone=True),
    ):
        if database.exists() and not replace:
            raise CannotCopy(f"{database} exists already. Add --replace to move it aside.")
        with _checked_copy(backup, database.parent) as copy:
            kept = _move_aside(database)
            copy.replace(database)
        _sync(database.parent)
    return kept


def _sqlite_file(settings: Settings, instead: str) -> Path:
    if settings.database_url:
        raise CannotCopy(f"GRADER_DATABASE_URL is set, so the data is in PostgreSQL. Use {instead}.")
    return settings.sqlite_file


@contextmanager
def _plain_errors(failure: str) -> Iterator[None]:
    try:
        yield
    except BlockingIOError as error:
        raise CannotCopy(f"{failure}: the database is in use. Stop `grader serve` first.") from error
    except OSError as error:
        raise CannotCopy(f"{failure}: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise CannotCopy(f"{failure}: {error}.") from error


@contextmanager
def _checked_copy(source: Path, folder: Path) -> Iterator[Path]:
    """A private copy within `folder`, from where a rename puts it in place."""
    with tempfile.TemporaryDirectory(prefix=".grader-copy-", dir=folder) as scratch:
        copy = Path(scratch, "copy").absolute()
        copy.touch(mode=0o600)
        with closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("SELECT 1 FROM sqlite_master")  # or a bad source is blamed on the copy
            # One read transaction, which sees what is still in the WAL and holds up no writer.
            connection.execute("VACUUM INTO ?", [copy.as_uri()])
        _check(copy, source)
        _sync(copy)
        yield copy


def _check(copy: Path, source: Path) -> None:
    with create_engine(URL.create("sqlite", database=str(copy)), poolclass=NullPool).connect() as connection:
        if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
            raise CannotCopy(f"{source} is damaged. Restore an earlier backup.")
        if not inspect(connection).has_table(Submission.__tablename__):
            raise CannotCopy(f"{source} is not a database of grader's.")
        if schema_state(connection) == "ahead":
            raise CannotCopy(f"{source} is from a later release of grader. Upgrade grader first.")


def _move_aside(database: Path) -> Path | None:
    """Its side files go too, or SQLite would replay them into the next database."""
    files = [file for ending in ("", *SQLITE_SIDE_FILES) if (file := Path(f"{database}{ending}")).exists()]
    if not files:
        return None
    kept = Path(tempfile.mkdtemp(prefix=f"replaced-{now():%Y%m%d-%H%M%S}-", dir=database.parent))
    for file in files:
        file.rename(kept / file.name)
    _sync(kept)
    _sync(database.parent)
    return kept


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
