"""Add sign-in tries, and the tally behind the metrics."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "sign_in_tries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("email_hash", sa.Text(), nullable=False),
        sa.Column("address_hash", sa.Text(), nullable=False),
        sa.Column("lapses_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_tries"),
    )
    op.create_index("ix_sign_in_tries_email_hash", "sign_in_tries", ["email_hash"])
    op.create_index("ix_sign_in_tries_lapses_at", "sign_in_tries", ["lapses_at"])
    op.create_table(
        "result_tallies",
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Column("totals", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("layout", name="pk_result_tallies"),
    )
