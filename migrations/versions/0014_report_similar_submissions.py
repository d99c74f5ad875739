"""Keep each exercise's similarity report"""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "similarity_reports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("earlier_exercise_ids", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("submissions", sa.Integer(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Text()),
        sa.Column("claimable_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_similarity_reports_exercise_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_similarity_reports"),
        sa.UniqueConstraint("exercise_id", name="uq_similarity_reports_exercise_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "similar_pairs",
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("a_id", sa.Integer(), nullable=False),
        sa.Column("b_id", sa.Integer(), nullable=False),
        sa.Column("similarity", sa.Double(), nullable=False),
        sa.Column("lines", sa.Integer(), nullable=False),
        sa.Column("evidence", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["report_id"], ["similarity_reports.id"], name="fk_similar_pairs_report_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["a_id"], ["submissions.id"], name="fk_similar_pairs_a_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["b_id"], ["submissions.id"], name="fk_similar_pairs_b_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("report_id", "rank", name="pk_similar_pairs"),
    )
    op.create_index("ix_similar_pairs_a_id", "similar_pairs", ["a_id"])
    op.create_index("ix_similar_pairs_b_id", "similar_pairs", ["b_id"])
