"""The id under which another system is told of someone's work.

Work by an account that has merely typed someone's email must not land in their name, so it has no id until
staff confirm the match.
"""

from collections.abc import Iterable

from sqlalchemy import Case, case, select

from grader.services.context import Context
from grader.store.models import Enrolment


def column(enrolment: type[Enrolment]) -> Case[str | None]:
    return case((~enrolment.matched_by_email, enrolment.external_id))


CONFIRMED_ID = column(Enrolment)
# For files, whose readers know people by the roster's email, login and Canvas ID as well.
IS_UNCONFIRMED = Enrolment.matched_by_email


def of(context: Context, enrolment_ids: Iterable[int]) -> dict[int, str | None]:
    """By enrolment, for those that a service has just shown to the caller."""
    ids = dict.fromkeys(enrolment_ids)
    with context.reading() as session:
        found = session.execute(select(Enrolment.id, CONFIRMED_ID).where(Enrolment.id.in_(list(ids))))
        return ids | dict(found.all())
