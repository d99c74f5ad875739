"""Which enrolment an LMS's user is. An email is kept for staff to see, and never finds anyone."""

from dataclasses import dataclass

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from grader.services import identity, outbox_scores, token_life
from grader.services.text import digest
from grader.store.models import Enrolment, Role, User
from grader.store.models.lti import LinkedCourse, LmsUser, Platform


@dataclass(frozen=True)
class Person:
    """What an LMS says of someone in one of its courses."""

    sub: str
    role: Role
    name: str | None = None
    email: str | None = None
    sis_id: str | None = None


def seat(session: Session, link: LinkedCourse, person: Person) -> Enrolment:
    """Find or make their enrolment, and bring it in line with the LMS. A race gives `IntegrityError`."""
    platform = session.get_one(Platform, link.platform_id)
    known = session.scalars(_users_of(platform, link.course_id).where(LmsUser.sub == person.sub)).all()
    own = next((each for each in known if each.linked_course_id == link.id), None)
    if known:
        enrolment = _confirmed(session, (own or known[0]).enrolment_id)
    else:
        enrolment = _first_seen(session, link.course_id, person, platform)
    _update(session, enrolment, person)
    was_student = bool(own and own.is_student)
    own = own or LmsUser(linked_course_id=link.id, sub=person.sub, enrolment_id=enrolment.id)
    own.is_student = person.role == "student"
    session.add(own)
    session.flush()
    if own.is_student and not was_student:
        outbox_scores.send_existing(session, enrolment_id=enrolment.id)
    return enrolment


def _users_of(platform: Platform, course_id: int) -> Select[LmsUser]:
    users = select(LmsUser).join(LinkedCourse).join(Platform)
    return users.where(LinkedCourse.course_id == course_id, Platform.issuer == platform.issuer)


def _first_seen(session: Session, course_id: int, person: Person, platform: Platform) -> Enrolment:
    # Each Moodle numbers its users from 1, so such a number may be someone else's, on a roster or in another.
    ids = [f"lms-{digest(platform.issuer)[:8]}-{person.sub}" if person.sub.isdecimal() else person.sub]
    if person.sis_id and platform.trusts_sis_ids:
        # Nor does Moodle keep student ids unique.
        listed, others = identity.find(session, course_id, person.sis_id), _users_of(platform, course_id)
        if not (listed and session.scalar(others.where(LmsUser.enrolment_id == listed.id))):
            ids.insert(0, person.sis_id)
    external_id = next((each for each in ids if identity.find(session, course_id, each)), ids[0])
    return session.get_one(
        Enrolment, identity.for_work(session, course_id, external_id, person.name, person.role)
    )


def _confirmed(session: Session, enrolment_id: int) -> Enrolment:
    """An account that has merely typed this person's email does not become them."""
    enrolment = session.get_one(Enrolment, enrolment_id)
    if not enrolment.matched_by_email:
        return enrolment
    parted = identity.unmatch(session, enrolment)
    session.execute(update(LmsUser).filter_by(enrolment_id=enrolment_id).values(enrolment_id=parted.id))
    return parted


def _update(session: Session, enrolment: Enrolment, person: Person) -> None:
    enrolment.removed_at = None
    enrolment.email = enrolment.email or person.email
    if not identity.has_account(session, enrolment):  # An account's name and role are not the LMS's to set.
        if enrolment.role != person.role:
            enrolment.role = person.role
            token_life.sweep(session, [enrolment.user_id])
        if person.name:
            session.get_one(User, enrolment.user_id).name = person.name
