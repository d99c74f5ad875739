"""Store large provided files once, in pieces, with the exercises and drafts that hold each"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("is_whole", sa.Boolean(), nullable=False),
        sa.Column("touched_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_blobs"),
    )
    op.create_table(
        "blob_pieces",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["digest"], ["blobs.digest"], name="fk_blob_pieces_digest", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", "number", name="pk_blob_pieces"),
    )
    op.create_table(
        "exercise_blobs",
        sa.Column("exercise_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exercise_id"], ["exercises.id"], name="fk_exercise_blobs_exercise_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["digest"], ["blobs.digest"], name="fk_exercise_blobs_digest"),
        sa.PrimaryKeyConstraint("exercise_id", "digest", name="pk_exercise_blobs"),
    )
    op.create_index("ix_exercise_blobs_digest", "exercise_blobs", ["digest"])
    op.create_table(
        "draft_blobs",
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_draft_blobs_course_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["digest"], ["blobs.digest"], name="fk_draft_blobs_digest"),
        sa.PrimaryKeyConstraint("course_id", "slug", "digest", name="pk_draft_blobs"),
    )
    op.create_index("ix_draft_blobs_digest", "draft_blobs", ["digest"])
