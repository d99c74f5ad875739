"""Bringing a database's tables up to date."""

from typing import Literal

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from grader.bundled import MIGRATIONS

SchemaState = Literal["current", "behind", "ahead"]


def schema_state(connection: Connection) -> SchemaState:
    """An empty database is "behind"; one that a later release migrated is "ahead"."""
    scripts = ScriptDirectory(MIGRATIONS)
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision == scripts.get_current_head():
        return "current"
    if revision is None or any(script.revision == revision for script in scripts.walk_revisions()):
        return "behind"
    return "ahead"


def upgrade(connection: Connection) -> None:
    """Migrate within the caller's transaction, so that a crash leaves nothing half done."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
