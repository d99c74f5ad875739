"""Alembic's entry point, for `grader serve` and for the `alembic` command."""

from alembic import context
from sqlalchemy import Connection

from grader.settings import load_settings
from grader.store.database import open_database
from grader.store.models import Base


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    with open_database(load_settings()).writing() as session:
        run(session.connection())
