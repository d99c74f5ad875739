"""Note which page saved a code draft, and keep the drafts that are replaced"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("stamp", sa.Text(), server_default="", nullable=False))
    op.create_table(
        "earlier_drafts",
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("source", sa.LargeBinary(), nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("kept_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_earlier_drafts_exercise_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_earlier_drafts_user_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "exercise_id", "id", name="pk_earlier_drafts"),
    )
    op.create_index("ix_earlier_drafts_exercise_id", "earlier_drafts", ["exercise_id"])
