"""The administrator's list of learning platforms, and of the launches that were refused."""

import logging
import re
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

import httpx
from sqlalchemy import ColumnElement, delete, func, select, tuple_
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.engine.model.rendering import printable
from grader.services.access import token_validity
from grader.services.access.rights import Actor, require_admin
from grader.services.core import tickets
from grader.services.core.context import Context
from grader.services.core.errors import Invalid, NotFound
from grader.services.core.outgoing import clean_url
from grader.services.core.text import clean_line
from grader.store.models import Enrolment, SignIn
from grader.store.models.base import now
from grader.store.models.lti import Deployment, LinkedCourse, LmsUser, Platform, RefusedLaunch

REGISTRATION_LINK_LIFE = timedelta(days=1)
MAX_DEPLOYMENTS = 1000
MAX_ORIGINS = 10
KEPT_REFUSALS = 50
REFUSALS_A_MINUTE = 20  # anyone can cause one, and each is a write
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:\d+)?")  # nothing else is safe in a Content-Security-Policy

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Registration:
    name: str
    issuer: str
    client_id: str
    authorization_url: str
    token_url: str
    keys_url: str
    origins: tuple[str, ...]  # where people open the LMS
    deployments: tuple[str, ...] = ()
    token_audience: str | None = None
    trusts_sis_ids: bool = False
    admits_administrators: bool = False


@dataclass(frozen=True)
class PlatformView:
    id: int
    registration: Registration
    courses: int


@dataclass(frozen=True)
class RefusalView:
    at: datetime
    reason: str


def list_platforms(context: Context, actor: Actor) -> list[PlatformView]:
    require_admin(actor)
    courses = select(func.count()).where(LinkedCourse.platform_id == Platform.id).scalar_subquery()
    with context.reading() as session:
        deployments = session.scalars(select(Deployment).order_by(Deployment.id)).all()
        rows = session.execute(select(Platform, courses).order_by(Platform.id)).all()
    return [
        PlatformView(
            platform.id,
            Registration(
                platform.name,
                platform.issuer,
                platform.client_id,
                platform.authorization_url,
                platform.token_url,
                platform.keys_url,
                tuple(platform.origins.split()),
                tuple(each.lms_id for each in deployments if each.platform_id == platform.id),
                platform.token_audience,
                platform.trusts_sis_ids,
                platform.admits_administrators,
            ),
            count,
        )
        for platform, count in rows
    ]


def get_platform(context: Context, actor: Actor, platform_id: int) -> PlatformView:
    if found := next((each for each in list_platforms(context, actor) if each.id == platform_id), None):
        return found
    raise NotFound("There is no such platform.")


def add_platform(context: Context, actor: Actor, registration: Registration) -> int:
    require_admin(actor)
    with context.writing() as session:
        return store(session, Platform(), registration)


def change_platform(context: Context, actor: Actor, platform_id: int, registration: Registration) -> None:
    get_platform(context, actor, platform_id)
    with context.writing() as session:
        store(session, session.get_one(Platform, platform_id), registration)


def remove_platform(context: Context, actor: Actor, platform_id: int, *, confirmation: str) -> None:
    """Courses, people and marks stay. Whoever it signed in is signed out."""
    name = get_platform(context, actor, platform_id).registration.name
    if confirmation.strip() != name:
        raise Invalid("confirmation", f"To remove this platform, type its name: {name}.")
    with context.writing() as session:
        sign_out(session, LinkedCourse.platform_id == platform_id)
        session.execute(delete(Platform).filter_by(id=platform_id))
    log.info("A platform was removed.", extra={"platform": platform_id, "user_id": actor.user_id})


def sign_out(session: Session, links: ColumnElement[bool]) -> None:
    """End the sign-ins to these linked courses of those who came from them."""
    people = select(Enrolment.user_id, Enrolment.course_id).join(LmsUser).join(LinkedCourse).where(links)
    token_validity.end_sign_ins(session, tuple_(SignIn.user_id, SignIn.course_id).in_(people))


def store(session: Session, platform: Platform, registration: Registration) -> int:
    """Check a registration and write it to this row. The caller has checked rights."""
    given = asdict(registration)
    for field in "name", "issuer", "client_id":
        setattr(platform, field, clean_line(field, given[field]))
    for field in "authorization_url", "token_url", "keys_url":
        setattr(platform, field, clean_url(field, given[field]))
    audience = (registration.token_audience or "").strip()
    platform.token_audience = clean_line("token_audience", audience) if audience else None
    platform.origins = " ".join(_clean_origins(registration.origins))
    platform.trusts_sis_ids = registration.trusts_sis_ids
    platform.admits_administrators = registration.admits_administrators
    platform.keys = platform.keys_fetched_at = None
    deployments = dict.fromkeys(clean_line("deployments", each) for each in registration.deployments)
    if len(deployments) > MAX_DEPLOYMENTS:
        raise Invalid("deployments", f"A platform may have at most {MAX_DEPLOYMENTS:,} deployments.")
    session.add(platform)
    try:
        session.flush()
    except IntegrityError:
        raise Invalid("client_id", "This issuer and client id are registered already.") from None
    session.execute(delete(Deployment).filter_by(platform_id=platform.id))
    session.add_all(Deployment(platform_id=platform.id, lms_id=each) for each in deployments)
    return platform.id


def new_registration_token(context: Context, actor: Actor, *, name: str, origins: tuple[str, ...]) -> str:
    """For a link with which one platform registers itself. Canvas does not say where people open it."""
    require_admin(actor)
    content = {"name": clean_line("name", name), "origins": _clean_origins(origins)}
    with context.writing() as session:
        return tickets.issue(session, "registration", content, REGISTRATION_LINK_LIFE)


def frame_origins(context: Context) -> list[str]:
    with context.reading() as session:
        return sorted(
            {each for listed in session.scalars(select(Platform.origins)) for each in listed.split()}
        )


def origin_of(field: str, address: str) -> str:
    url = httpx.URL(clean_url(field, address))
    origin = f"{url.scheme}://{url.netloc.decode()}"
    if not _ORIGIN.fullmatch(origin):
        raise Invalid(field, "The address must name one host, such as https://lms.example.edu.")
    return origin


def _clean_origins(addresses: tuple[str, ...]) -> list[str]:
    if not 0 < len(addresses) <= MAX_ORIGINS:
        raise Invalid("origins", f"Give from 1 to {MAX_ORIGINS} addresses at which people open the LMS.")
    with_schemes = (each if "://" in each else f"https://{each}" for each in addresses)
    return list(dict.fromkeys(origin_of("origins", each) for each in with_schemes))


def record_refusal(context: Context, reason: str) -> None:
    reason = printable(reason[:1000])
    log.warning("A launch was refused.", extra={"reason": reason})
    with context.reading() as session:
        recent = select(func.count()).where(RefusedLaunch.at > now() - timedelta(minutes=1))
        if session.scalars(recent).one() >= REFUSALS_A_MINUTE:
            return
    with context.writing() as session:
        session.add(refusal := RefusedLaunch(reason=reason))
        session.flush()
        session.execute(delete(RefusedLaunch).where(RefusedLaunch.id <= refusal.id - KEPT_REFUSALS))


def list_refusals(context: Context, actor: Actor) -> list[RefusalView]:
    require_admin(actor)
    with context.reading() as session:
        rows = session.scalars(select(RefusedLaunch).order_by(RefusedLaunch.id.desc()))
        return [RefusalView(row.at, row.reason) for row in rows]
