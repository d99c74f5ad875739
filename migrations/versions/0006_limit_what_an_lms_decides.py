"""Give an LMS's administrators no rights by default, and keep late penalties that an LMS has applied"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "lti_platforms",
        sa.Column("admits_administrators", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    # Without a penalty of its own, 0.1.0 reported work as late, and the LMS may have penalised it. Reporting
    # that work as on time would change those grades. With no penalty here, this changes none of our marks.
    op.execute(
        """
        UPDATE assignments SET lms_owns_lateness = TRUE
        WHERE late_penalty = 0 AND EXISTS (
            SELECT 1 FROM deliveries
            JOIN lti_line_items ON lti_line_items.id = deliveries.line_item_id
            LEFT JOIN exercises ON exercises.id = lti_line_items.exercise_id
            WHERE COALESCE(lti_line_items.assignment_id, exercises.assignment_id) = assignments.id
            AND deliveries.lms_submitted_at > assignments.due_at
        )
        """
    )
