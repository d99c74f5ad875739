"""Keep an exercise's parts and a result's subtotals where the gradebook can read them quickly"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("exercise_versions", sa.Column("part_points", sa.JSON(), nullable=True))
    op.add_column("results", sa.Column("subtotals", sa.JSON(), nullable=True))
