"""Keep hand marks, and what students may see of a mark"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("exercises", sa.Column("rubric", sa.JSON()))
    op.add_column("exercises", sa.Column("marks_released_at", sa.DateTime(timezone=True)))
    for column in (
        sa.Column("by_hand", sa.Double()),
        sa.Column("unmarked", sa.Integer()),
        sa.Column("shown_score", sa.Double()),
        sa.Column("shown_earned", sa.Double()),
        sa.Column("shown_submission_id", sa.Integer()),
        sa.Column("shown_late_days", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("is_pending", sa.Boolean(), nullable=False, server_default=sa.false()),
    ):
        op.add_column("marks", column)
    op.execute(
        "UPDATE marks SET shown_score = score, shown_earned = earned, "
        "shown_submission_id = submission_id, shown_late_days = late_days"
    )
    op.create_table(
        "markings",
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("items", sa.JSON(), nullable=False),
        sa.Column("adjustment", sa.Double(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("line_comments", sa.JSON(), nullable=False),
        sa.Column("is_finished", sa.Boolean(), nullable=False),
        sa.Column("points", sa.Double()),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submissions.id"], name="fk_markings_submission_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_markings_exercise_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("submission_id", "part", name="pk_markings"),
    )
    op.create_index("ix_markings_exercise_id", "markings", ["exercise_id"])
    op.create_table(
        "marking_claims",
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submissions.id"], name="fk_marking_claims_submission_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("submission_id", "part", name="pk_marking_claims"),
    )
    op.create_index("ix_marking_claims_marker", "marking_claims", ["marker"])
