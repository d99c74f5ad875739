"""Add removal, further external ids, invitations and reset links."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _part_of(table: str, column: str, parent: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{parent}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=nullable)


def upgrade() -> None:
    op.add_column("courses", sa.Column("is_joinable", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.add_column("enrolments", sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column(
        "enrolments", sa.Column("matched_by_email", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.create_table(
        "aliases",
        _part_of("aliases", "course_id", "courses"),
        sa.Column("external_id", sa.Text(), nullable=False),
        _part_of("aliases", "enrolment_id", "enrolments"),
        sa.PrimaryKeyConstraint("course_id", "external_id", name="pk_aliases"),
    )
    op.create_index("ix_aliases_enrolment_id", "aliases", ["enrolment_id"])
    op.create_table(
        "course_passwords",
        _part_of("course_passwords", "user_id", "users"),
        _part_of("course_passwords", "course_id", "courses"),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name="pk_course_passwords"),
    )
    op.create_table(
        "invitations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        _part_of("invitations", "course_id", "courses"),
        sa.Column("role", sa.Text(), nullable=False),
        _part_of("invitations", "enrolment_id", "enrolments", nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        _part_of("invitations", "issuer_id", "users", nullable=True),
        _part_of("invitations", "api_token_id", "api_tokens", nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_invitations"),
        sa.UniqueConstraint("token_hash", name="uq_invitations_token_hash"),
        sqlite_autoincrement=True,
    )
    for column in "course_id", "enrolment_id", "issuer_id":
        op.create_index(f"ix_invitations_{column}", "invitations", [column])
    op.create_table(
        "reset_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        _part_of("reset_links", "user_id", "users"),
        _part_of("reset_links", "course_id", "courses", nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        _part_of("reset_links", "issuer_id", "users", nullable=True),
        _part_of("reset_links", "api_token_id", "api_tokens", nullable=True),
        sa.PrimaryKeyConstraint("token_hash", name="pk_reset_links"),
    )
    op.create_index("ix_reset_links_user_id", "reset_links", ["user_id"])
