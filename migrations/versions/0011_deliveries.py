"""Add the outbox, which refers to both webhooks and line items."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_PARENTS = {
    "course_id": "courses",
    "enrolment_id": "enrolments",
    "webhook_id": "webhooks",
    "exercise_id": "exercises",
    "line_item_id": "lti_line_items",
    "lms_user_id": "lti_users",
}


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(column, sa.Integer(), nullable=column != "course_id") for column in _PARENTS),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=True),
        sa.Column("stamp", sa.BigInteger(), nullable=True),
        sa.Column("lms_has", sa.Text(), nullable=True),
        sa.Column("lms_submitted_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("body", sa.LargeBinary(), nullable=True),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{table}.id"], name=f"fk_deliveries_{column}", ondelete="CASCADE"
            )
            for column, table in _PARENTS.items()
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.UniqueConstraint("line_item_id", "lms_user_id", name="uq_deliveries_line_item_id_lms_user_id"),
        sqlite_autoincrement=True,
    )
    is_due = sa.text("due_at IS NOT NULL")
    op.create_index(
        "ix_deliveries_destination_due_at_id",
        "deliveries",
        ["destination", "due_at", "id"],
        sqlite_where=is_due,
        postgresql_where=is_due,
    )
    for columns in (
        ["course_id", "queued_at", "id"],
        ["course_id", "state", "queued_at", "id"],
        ["enrolment_id"],
        ["webhook_id"],
        ["exercise_id"],
        ["lms_user_id"],
    ):
        op.create_index(f"ix_deliveries_{'_'.join(columns)}", "deliveries", columns)
