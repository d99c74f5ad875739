"""Let an assignment withhold hidden results"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column(
        "assignments", sa.Column("hidden_results", sa.Text(), nullable=False, server_default="shown")
    )
    op.add_column("assignments", sa.Column("results_released_at", sa.DateTime(timezone=True)))
    op.add_column("submissions", sa.Column("visible_verdict", sa.Text()))
    op.add_column("submissions", sa.Column("visible_report", sa.LargeBinary()))
    op.add_column("marks", sa.Column("is_withheld", sa.Boolean(), nullable=False, server_default=sa.false()))
    chosen = sa.text("is_withheld IS TRUE")
    op.create_index(
        "ix_marks_withheld", "marks", ["exercise_id"], sqlite_where=chosen, postgresql_where=chosen
    )
