"""Remember which account sent a submission, and the accounts that a merge took out of a course"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("account_id", sa.Integer(), nullable=True))
    op.create_table(
        "former_accounts",
        sa.Column("enrolment_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["enrolment_id"],
            ["enrolments.id"],
            name=op.f("fk_former_accounts_enrolment_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_former_accounts_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("enrolment_id", "user_id", name=op.f("pk_former_accounts")),
    )
    op.create_index(op.f("ix_former_accounts_user_id"), "former_accounts", ["user_id"])
    # A roster's name now outlasts a change to the account's. Until now, only the account held it.
    op.execute(
        "UPDATE enrolments SET roster_name = (SELECT name FROM users WHERE users.id = enrolments.user_id) "
        "WHERE NOT matched_by_email AND COALESCE(external_id, email, login, canvas_id) IS NOT NULL "
        "AND user_id IN (SELECT id FROM users WHERE email IS NOT NULL)"
    )
