"""Add comments, and indexes for the gradebook's lists."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "comments",
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submissions.id"], name="fk_comments_submission_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("submission_id", name="pk_comments"),
    )
    in_order = ["exercise_id", "received_at", "id"]
    op.create_index("ix_submissions_exercise_id_received_at_id", "submissions", in_order)
    op.create_index(
        "ix_submissions_exercise_id_enrolment_id_received_at",
        "submissions",
        ["exercise_id", "enrolment_id", "received_at"],
    )
    failed = sa.text("verdict = 'grader_error'")
    op.create_index(
        "ix_submissions_grader_errors", "submissions", in_order, sqlite_where=failed, postgresql_where=failed
    )
