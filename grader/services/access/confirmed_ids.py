"""The id under which another system is told of someone's work.

Work by an account that has merely typed someone's email must not land in their name, so it has no id until
staff confirm the match.
"""

from sqlalchemy import Case, case

from grader.store.models import Enrolment


def column(enrolment: type[Enrolment]) -> Case[str | None]:
    return case((~enrolment.matched_by_email, enrolment.external_id))


CONFIRMED_ID = column(Enrolment)
# For files, whose readers know people by the roster's email, login and Canvas ID as well.
IS_UNCONFIRMED = Enrolment.matched_by_email
