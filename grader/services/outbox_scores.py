"""Which scores an LMS is owed."""

from sqlalchemy.orm import Session


def send_existing(
    session: Session, *, line_item_id: int | None = None, enrolment_id: int | None = None
) -> None:
    """Call it in the transaction that first links a line item or an LMS's user, to send the marks so far."""
