"""Store versions by their content, with their secrets and what they were proved with"""

import hashlib
import secrets
from typing import Any

import msgpack
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_MIN_PART_BYTES = 16 * 1024
_KEY = 1
_NO_VARIABLES = b"\x80"


def upgrade() -> None:
    parts = op.create_table(
        "exercise_parts",
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_exercise_parts_exercise_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", "exercise_id", name="pk_exercise_parts"),
    )
    op.create_index("ix_exercise_parts_exercise_id", "exercise_parts", ["exercise_id"])
    op.create_table(
        "proofs",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("environment", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("proved_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"], ["exercise_versions.id"], name="fk_proofs_version_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_id", "environment", name="pk_proofs"),
    )
    # Not in a batch: on SQLite that would drop the table, and with it every result.
    op.alter_column("exercise_versions", "files", new_column_name="files_key")
    op.alter_column("exercise_versions", "built", new_column_name="built_key")
    op.add_column("exercise_versions", sa.Column("secret", sa.Text(), nullable=True))
    op.add_column("exercise_versions", sa.Column("built_with", sa.Text(), nullable=True))
    op.add_column("exercise_drafts", sa.Column("secret", sa.Text(), nullable=True))
    _move_contents(parts)


def _move_contents(parts: sa.Table) -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":  # Splitting a large version keeps the transaction idle.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    names = "id", "exercise_id", "files_key", "built_key", "secret"
    versions = sa.table("exercise_versions", *map(sa.column, names))
    stored: set[tuple[int, bytes]] = set()

    def store(exercise_id: int, data: bytes) -> bytes:
        key = hashlib.sha256(data).digest()
        if (exercise_id, key) not in stored:
            connection.execute(parts.insert(), {"key": key, "exercise_id": exercise_id, "data": data})
            stored.add((exercise_id, key))
        return key

    def outline(exercise_id: int, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: member(exercise_id, each) for name, each in value.items()}
        return [member(exercise_id, each) for each in value] if isinstance(value, list) else value

    def member(exercise_id: int, value: Any) -> Any:
        data = msgpack.packb(value := outline(exercise_id, value))
        return value if len(data) < _MIN_PART_BYTES else msgpack.ExtType(_KEY, store(exercise_id, data))

    for version_id, exercise_id in connection.execute(sa.select(versions.c.id, versions.c.exercise_id)).all():
        this, changes = versions.c.id == version_id, {}
        for column in "files_key", "built_key":
            value = msgpack.unpackb(
                connection.execute(sa.select(versions.c[column]).where(this)).scalar_one()
            )
            changes[column] = store(exercise_id, msgpack.packb(outline(exercise_id, value)))
        # Where no hidden input is generated, a secret changes nothing, so the version can have one now.
        secret = None if _generates_hidden_inputs(value) else secrets.token_hex(16)
        connection.execute(versions.update().where(this).values(secret=secret, **changes))


def _generates_hidden_inputs(built: dict[str, Any]) -> bool:
    draws = (draw for case in built["cases"] if not case["visible"] for draw in case["draws"])
    return any({draw["inputs"], draw["withheld"]} != {_NO_VARIABLES} for draw in draws)
