"""Keep students' requests for a second look"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "second_looks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("points_before", sa.Double(), nullable=False),
        sa.Column("reply", sa.Text()),
        sa.Column("replied_by", sa.Text()),
        sa.Column("replied_at", sa.DateTime(timezone=True)),
        sa.Column("points_after", sa.Double()),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submissions.id"], name="fk_second_looks_submission_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_second_looks_exercise_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_second_looks"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_second_looks_submission_id", "second_looks", ["submission_id"])
    op.create_index("ix_second_looks_exercise_id", "second_looks", ["exercise_id"])
