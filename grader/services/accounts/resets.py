"""Links that set a new password. Whoever issues one could use it, so it gives no more than they have."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.services.access.course_access import CourseAccess
from grader.services.access.rights import Actor, require_admin
from grader.services.accounts import accounts, links
from grader.services.accounts.administration import user_with_account
from grader.services.accounts.links import Link
from grader.services.accounts.passwords import hash_new_password
from grader.services.core.context import Context
from grader.services.core.errors import Forbidden, Invalid, NotFound
from grader.services.core.text import digest, is_line
from grader.services.people import people
from grader.store.models import Course, Enrolment, User
from grader.store.models.credentials import CoursePassword, ResetLink

LIFETIME = timedelta(days=2)
_DEAD = "This reset link has expired, been used or is no longer valid. Ask for a new one."


@dataclass(frozen=True)
class Reset:
    """What the holder of a link is told."""

    name: str
    email: str
    only_course: str | None  # the title of the one course that the password will open


def issue_in_course(course: CourseAccess, enrolment_id: int) -> Link:
    """Unless the actor is an administrator, the password will open this course alone, in today's role."""
    course.require("people")
    if course.actor.scope:
        raise Forbidden("A sign-in or token for one course cannot reset passwords. Ask an administrator.")
    with course.context.writing() as session:
        enrolment = people.enrolment_in(session, course.id, enrolment_id)
        user = session.get_one(User, enrolment.user_id)
        if not user.email:
            raise Invalid("person", "This person has no account yet. Give them a link to claim their place.")
        row = ResetLink(user_id=user.id)
        if not course.actor.is_admin:
            if not _sole_enrolment(session, user, course.id):
                raise Forbidden(
                    "Only an administrator can reset the password of an instructor, an administrator, "
                    "someone who was removed, or someone who is also in another course."
                )
            row.course_id, row.role = course.id, enrolment.role
        course.audit(session, "made a password reset link", enrolment_id=enrolment.id)
        return _issue(session, course.actor, row)


def issue_for_user(context: Context, actor: Actor, user_id: int) -> Link:
    require_admin(actor)
    with context.writing() as session:
        return _issue(session, actor, ResetLink(user_id=user_with_account(session, user_id).id))


def issue_for_operator(context: Context, email: str) -> Link:
    """For whoever can reach the database anyway, such as a sole administrator who is locked out."""
    email = accounts.normal_email(email)
    with context.writing() as session:
        user_id = session.scalar(select(User.id).filter_by(email=email)) if is_line(email) else None
        if user_id:
            return _issue(session, None, ResetLink(user_id=user_id))
        known = session.scalars(select(User.email).where(User.is_admin).order_by(User.email)).all()
    if not known:
        raise NotFound("There is no administrator yet. `grader serve` prints a link that creates one.")
    raise NotFound(f"No account has this email. The administrators are: {', '.join(filter(None, known))}.")


def read_reset(context: Context, token: str) -> Reset:
    with context.reading() as session:
        link, user = _open(session, token)
        title = session.get_one(Course, link.course_id).title if link.course_id else None
        return Reset(user.name, user.email or "", title)


def reset_password(context: Context, token: str, password: str) -> Actor:
    """Every session of the account ends."""
    read_reset(context, token)  # before the cost of a hash
    password_hash = hash_new_password(password)
    with context.writing() as session:
        link, user = _open(session, token)
        course_id, role = link.course_id, link.role
        # Of two requests that race, the second waits here and then finds nothing left to delete.
        if not session.scalar(
            delete(ResetLink).filter_by(token_hash=link.token_hash).returning(ResetLink.user_id)
        ):
            raise NotFound(_DEAD)
        accounts.forget_password(session, user)
        if not (course_id and role):
            user.password_hash = password_hash
            return accounts.actor_of(user)
        session.add(
            CoursePassword(user_id=user.id, course_id=course_id, role=role, password_hash=password_hash)
        )
        return accounts.course_scoped_actor(user, course_id, role)


def _issue(session: Session, issuer: Actor | None, row: ResetLink) -> Link:
    session.execute(delete(ResetLink).filter_by(user_id=row.user_id))
    return links.issue(session, issuer, row, LIFETIME)


def _open(session: Session, token: str) -> tuple[ResetLink, User]:
    link = session.scalar(
        select(ResetLink).filter_by(token_hash=digest(token)).where(links.is_live(ResetLink))
    )
    if not link:
        raise NotFound(_DEAD)
    user = session.get_one(User, link.user_id)
    if link.course_id:
        enrolment = _sole_enrolment(session, user, link.course_id)
        if not enrolment or enrolment.role != link.role:
            raise NotFound(_DEAD)
    return link, user


def _sole_enrolment(session: Session, user: User, course_id: int) -> Enrolment | None:
    """The account's place in this course, if that is all that it has and is below an instructor's."""
    enrolments = session.scalars(select(Enrolment).filter_by(user_id=user.id)).all()
    if user.is_admin or [each.course_id for each in enrolments] != [course_id]:
        return None
    return None if enrolments[0].role == "instructor" or enrolments[0].removed_at else enrolments[0]
