"""Keep the practice tick in an exercise's draft."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("exercise_drafts", sa.Column("practice", sa.Boolean(), nullable=True))
