"""Add the right to create courses, and what tells a roster's facts from an LMS's and an account's."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table, flag in (
        ("users", "creates_courses"),
        ("invitations", "gives_creating"),
        ("enrolments", "id_is_made_up"),
        ("lti_users", "has_left"),
    ):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("enrolments", sa.Column("roster_name", sa.Text(), nullable=True))
