"""Confine API tokens to a course, to rights and to a time, and add launch links."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _part_of(table: str, column: str, parent: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=nullable)


def upgrade() -> None:
    with op.batch_alter_table("api_tokens", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True))
        table.add_column(_part_of("api_tokens", "course_id", "courses", nullable=True))
        table.add_column(sa.Column("rights", sa.Text(), nullable=True))
        table.add_column(_part_of("api_tokens", "maker_id", "users", nullable=True))
        table.add_column(sa.Column("sign_in_hash", sa.Text(), nullable=True))
    with op.batch_alter_table("sign_ins") as table:
        table.add_column(_part_of("sign_ins", "api_token_id", "api_tokens", nullable=True))
    op.create_table(
        "launch_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        _part_of("launch_links", "api_token_id", "api_tokens"),
        _part_of("launch_links", "enrolment_id", "enrolments"),
        _part_of("launch_links", "exercise_id", "exercises"),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name="pk_launch_links"),
    )
    for name, column in [
        ("api_tokens", "course_id"),
        ("api_tokens", "maker_id"),
        ("sign_ins", "api_token_id"),
        ("launch_links", "enrolment_id"),
        ("launch_links", "expires_at"),
    ]:
        op.create_index(f"ix_{name}_{column}", name, [column])
