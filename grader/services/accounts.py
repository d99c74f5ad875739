"""Accounts: the first administrator, students who join, and signing in and out."""

import re
from datetime import timedelta

from sqlalchemy import delete, exists, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.services import courses
from grader.services.access import Actor
from grader.services.context import Context
from grader.services.errors import Invalid, NotFound
from grader.services.passwords import hash_new_password, password_matches
from grader.services.text import clean_line, digest, is_line, new_token
from grader.store.models import Enrolment, SetupLink, SignIn, User
from grader.store.models.base import now

SESSION_LIFETIME = timedelta(days=30)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_DEAD_SETUP_LINK = "This set-up link is not valid, or has been used."


def new_setup_token(context: Context) -> str | None:
    """The token for a link that creates the administrator, or None if there is one already."""
    with context.writing() as session:
        if _administrator_exists(session):
            return None
        token = new_token()
        session.add(SetupLink(token_hash=digest(token)))
    return token


def check_setup_token(context: Context, token: str) -> None:
    with context.reading() as session:
        if not session.get(SetupLink, digest(token)) or _administrator_exists(session):
            raise NotFound(_DEAD_SETUP_LINK)


def create_administrator(context: Context, token: str, *, name: str, email: str, password: str) -> Actor:
    check_setup_token(context, token)
    user = _new_user(name, email, password)
    user.is_admin = True
    with context.writing() as session:
        # Of two requests that race, the second waits here and then finds nothing left to delete.
        ended = session.scalars(delete(SetupLink).returning(SetupLink.token_hash)).all()
        if digest(token) not in ended or _administrator_exists(session):
            raise NotFound(_DEAD_SETUP_LINK)
        _add_user(session, user)
    return _actor(user)


def register_student(context: Context, join_token: str, *, name: str, email: str, password: str) -> Actor:
    course = courses.course_to_join(context, join_token)
    user = _new_user(name, email, password)
    with context.writing() as session:
        _add_user(session, user)
        session.add(Enrolment(course_id=course.id, user_id=user.id, role="student"))
    return _actor(user)


def authenticate(context: Context, email: str, password: str) -> Actor | None:
    email = normal_email(email)
    with context.reading() as session:
        user = session.scalar(select(User).filter_by(email=email)) if is_line(email) else None
    matches = password_matches(password, user.password_hash if user else None)
    return _actor(user) if user and matches else None


def start_session(context: Context, actor: Actor) -> str:
    """Gives the token for the browser's cookie."""
    token = new_token()
    with context.writing() as session:
        session.execute(delete(SignIn).where(SignIn.user_id == actor.user_id, SignIn.expires_at < now()))
        session.add(
            SignIn(token_hash=digest(token), user_id=actor.user_id, expires_at=now() + SESSION_LIFETIME)
        )
    return token


def actor_for_session(context: Context, token: str) -> Actor | None:
    query = select(User).join(SignIn).where(SignIn.token_hash == digest(token), SignIn.expires_at > now())
    with context.reading() as session:
        user = session.scalar(query)
    return _actor(user) if user else None


def end_session(context: Context, token: str) -> None:
    with context.writing() as session:
        session.execute(delete(SignIn).filter_by(token_hash=digest(token)))


def normal_email(email: str) -> str:
    return email.strip().lower()


def _new_user(name: str, email: str, password: str) -> User:
    name = clean_line("name", name)
    email = clean_line("email", normal_email(email))
    if not _EMAIL.fullmatch(email):
        raise Invalid("email", "The email must look like name@example.edu.")
    return User(name=name, email=email, password_hash=hash_new_password(password))


def _add_user(session: Session, user: User) -> None:
    session.add(user)
    try:
        session.flush()
    except IntegrityError:
        raise Invalid("email", "An account with this email exists already. Sign in instead.") from None


def _administrator_exists(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(User.is_admin))))


def _actor(user: User) -> Actor:
    return Actor(name=user.name, is_admin=user.is_admin, user_id=user.id)
