"""Retry grader errors, and note why a job waits"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("obstacle", sa.Text(), nullable=True))
    obstructed = sa.text("obstacle IS NOT NULL")
    op.create_index(
        "ix_jobs_obstructed", "jobs", ["version_id"], sqlite_where=obstructed, postgresql_where=obstructed
    )
    op.add_column("submissions", sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column(
        "submissions",
        sa.Column("is_attempt_returned", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    awaits_retry = sa.text("retry_at IS NOT NULL")
    op.create_index(
        "ix_submissions_retry_at",
        "submissions",
        ["retry_at"],
        sqlite_where=awaits_retry,
        postgresql_where=awaits_retry,
    )
    op.execute("UPDATE submissions SET is_attempt_returned = TRUE WHERE verdict = 'grader_error'")
