"""Tell practice from assigned work, versions that grade alike, and courses that are being deleted"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table, flag in (
        ("submissions", "is_practice"),
        ("assignments", "counts_practice"),
        ("courses", "is_deleted"),
    ):
        op.add_column(table, sa.Column(flag, sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("exercise_versions", sa.Column("grading_digest", sa.Text(), nullable=True))
    for table in "audit_entries", "drafts", "hint_openings":
        op.create_index(f"ix_{table}_exercise_id", table, ["exercise_id"])
