"""Add regrades, and what insight reads."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _part_of(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{parent}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )


def upgrade() -> None:
    op.create_table(
        "regrades",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("only_errors", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        _part_of("regrades", "exercise_id", "exercises"),
        _part_of("regrades", "version_id", "exercise_versions"),
        sa.PrimaryKeyConstraint("id", name="pk_regrades"),
        sa.UniqueConstraint("exercise_id", name="uq_regrades_exercise_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "previewed_results",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("regrade_id", sa.Integer(), nullable=False),
        _part_of("previewed_results", "result_id", "results"),
        _part_of("previewed_results", "regrade_id", "regrades"),
        sa.PrimaryKeyConstraint("result_id", name="pk_previewed_results"),
    )
    op.create_index("ix_previewed_results_regrade_id", "previewed_results", ["regrade_id"])
    op.create_table(
        "symptoms",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("failed_cases", sa.Text(), nullable=False),
        sa.Column("mistake", sa.Text(), nullable=True),
        sa.Column("behaviour", sa.Text(), nullable=True),
        _part_of("symptoms", "result_id", "results"),
        sa.PrimaryKeyConstraint("result_id", name="pk_symptoms"),
    )
    op.add_column("jobs", sa.Column("queued_at", sa.DateTime(timezone=True), nullable=True))
    op.execute("UPDATE jobs SET queued_at = CURRENT_TIMESTAMP")
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("queued_at", nullable=False)
        jobs.add_column(sa.Column("regrade_id", sa.Integer(), nullable=True))
        jobs.create_foreign_key("fk_jobs_regrade_id", "regrades", ["regrade_id"], ["id"], ondelete="CASCADE")
    op.create_index("ix_jobs_regrade_id", "jobs", ["regrade_id"])
    passed = sa.text("verdict = 'passed'")
    op.create_index(
        "ix_submissions_passed",
        "submissions",
        ["exercise_id", "enrolment_id"],
        sqlite_where=passed,
        postgresql_where=passed,
    )
