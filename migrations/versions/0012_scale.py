"""Serve every verdict from one index, and drop those that others make redundant."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for index in "exercise_id_enrolment_id", "grader_errors", "passed":
        op.drop_index(f"ix_submissions_{index}", "submissions")
    is_graded = sa.text("verdict IS NOT NULL")
    op.create_index(
        "ix_submissions_by_verdict",
        "submissions",
        ["exercise_id", "verdict", "received_at", "id", "enrolment_id"],
        sqlite_where=is_graded,
        postgresql_where=is_graded,
    )
