"""Keep a notebook's text and outputs once for all the drafts that are made of it"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "draft_notebooks",
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("used_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("source", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_draft_notebooks_exercise_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="fk_draft_notebooks_user_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "exercise_id", "id", name="pk_draft_notebooks"),
    )
    op.create_index("ix_draft_notebooks_exercise_id", "draft_notebooks", ["exercise_id"])
