"""Add learning platforms, and their courses, users and line items."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _part_of(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{parent}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )


def upgrade() -> None:
    op.create_table(
        "lti_platforms",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("client_id", sa.Text(), nullable=False),
        sa.Column("authorization_url", sa.Text(), nullable=False),
        sa.Column("token_url", sa.Text(), nullable=False),
        sa.Column("token_audience", sa.Text(), nullable=True),
        sa.Column("keys_url", sa.Text(), nullable=False),
        sa.Column("origins", sa.Text(), nullable=False),
        sa.Column("trusts_sis_ids", sa.Boolean(), nullable=False),
        sa.Column("keys", sa.Text(), nullable=True),
        sa.Column("keys_fetched_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_lti_platforms"),
        sa.UniqueConstraint("issuer", "client_id", name="uq_lti_platforms_issuer_client_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_deployments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        _part_of("lti_deployments", "platform_id", "lti_platforms"),
        sa.PrimaryKeyConstraint("id", name="pk_lti_deployments"),
        sa.UniqueConstraint("platform_id", "lms_id", name="uq_lti_deployments_platform_id_lms_id"),
    )
    op.create_table(
        "lti_courses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("deployment", sa.Text(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("members_url", sa.Text(), nullable=True),
        sa.Column("line_items_url", sa.Text(), nullable=True),
        sa.Column("synced_at", sa.DateTime(timezone=True), nullable=True),
        _part_of("lti_courses", "platform_id", "lti_platforms"),
        _part_of("lti_courses", "course_id", "courses"),
        sa.PrimaryKeyConstraint("id", name="pk_lti_courses"),
        sa.UniqueConstraint(
            "platform_id", "deployment", "lms_id", name="uq_lti_courses_platform_id_deployment_lms_id"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lti_courses_course_id", "lti_courses", ["course_id"])
    op.create_table(
        "lti_users",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("linked_course_id", sa.Integer(), nullable=False),
        sa.Column("sub", sa.Text(), nullable=False),
        sa.Column("enrolment_id", sa.Integer(), nullable=False),
        sa.Column("is_student", sa.Boolean(), nullable=False),
        _part_of("lti_users", "linked_course_id", "lti_courses"),
        _part_of("lti_users", "enrolment_id", "enrolments"),
        sa.PrimaryKeyConstraint("id", name="pk_lti_users"),
        sa.UniqueConstraint("linked_course_id", "sub", name="uq_lti_users_linked_course_id_sub"),
    )
    op.create_index("ix_lti_users_enrolment_id", "lti_users", ["enrolment_id"])
    op.create_table(
        "lti_line_items",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("linked_course_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("exercise_id", sa.Integer(), nullable=True),
        sa.Column("assignment_id", sa.Integer(), nullable=True),
        _part_of("lti_line_items", "linked_course_id", "lti_courses"),
        _part_of("lti_line_items", "exercise_id", "exercises"),
        _part_of("lti_line_items", "assignment_id", "assignments"),
        sa.PrimaryKeyConstraint("id", name="pk_lti_line_items"),
        sa.UniqueConstraint("linked_course_id", "url", name="uq_lti_line_items_linked_course_id_url"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lti_line_items_exercise_id", "lti_line_items", ["exercise_id"])
    op.create_index("ix_lti_line_items_assignment_id", "lti_line_items", ["assignment_id"])
    op.create_table(
        "lti_keys",
        sa.Column("kid", sa.Text(), nullable=False),
        sa.Column("private_pem", sa.Text(), nullable=False),
        sa.Column("signs_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("published_until", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("kid", name="pk_lti_keys"),
    )
    op.create_table(
        "lti_tickets",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name="pk_lti_tickets"),
    )
    op.create_index("ix_lti_tickets_expires_at", "lti_tickets", ["expires_at"])
    op.create_table(
        "lti_refusals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lti_refusals"),
    )
