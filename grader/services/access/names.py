"""The name by which a course knows someone."""

from sqlalchemy import case, func

from grader.store.models import Enrolment, User

# The roster's name stays, whatever its owner calls their account. An unconfirmed account may be a stranger's.
NAME_IN_COURSE = func.coalesce(case((~Enrolment.matched_by_email, Enrolment.roster_name)), User.name)
