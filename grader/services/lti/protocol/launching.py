"""What a verified launch does: it finds or makes the course and the person, and ties a grade column."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.services.core import tickets
from grader.services.core.conflicts import retry_on_conflict
from grader.services.core.context import Context
from grader.services.core.text import new_token
from grader.services.courses.course_admin import time_zones
from grader.services.lti import lti_activities
from grader.services.lti.linked_courses import LmsSignIn, sign_in_member
from grader.services.lti.lti_members import LmsMember
from grader.services.lti.protocol.messages import Launch
from grader.services.lti.protocol.verifying import LOGIN_LIFE, LaunchRefused, Verified
from grader.store.models import Course
from grader.store.models.lti import LinkedCourse, Platform
from grader.store.transaction import Transaction

PICKING_LIFE = timedelta(hours=2)


@dataclass(frozen=True)
class LaunchResult:
    sign_in: LmsSignIn
    activity: str | None  # its key
    picking: str | None  # the token of a request to pick content


def hold(context: Context, launch: Verified) -> str:
    """Keep a launch for a new window to complete."""
    with context.writing() as session:
        return tickets.issue(session, "window", [launch.platform.id, launch.claims], LOGIN_LIFE)


def complete_held(context: Context, token: str) -> LaunchResult:
    with context.writing() as session:
        held = tickets.take(session, "window", token)
    if not held:
        raise LaunchRefused("This button has been used, or is too old. Reload the page in the LMS.")
    return complete(context, *held)


def complete(context: Context, platform_id: int, claims: dict[str, Any]) -> LaunchResult:
    launch = Launch.model_validate(claims)

    def arrive(session: Transaction) -> tuple[LinkedCourse, LmsSignIn]:
        if not (platform := session.get(Platform, platform_id)):
            raise LaunchRefused("The platform was removed during the launch.")
        person = _person(launch, platform)
        link = _linked_course(session, platform_id, launch)
        return link, sign_in_member(session, link, person)

    link, arrived = retry_on_conflict(context, arrive)
    if launch.picking:
        with context.writing() as session:
            request = [link.id, launch.picking.model_dump()]
            return LaunchResult(arrived, None, tickets.issue(session, "pick", request, PICKING_LIFE))
    retry_on_conflict(context, lambda session: _link_column(session, link, launch))
    return LaunchResult(arrived, launch.activity, None)


def _person(launch: Launch, platform: Platform) -> LmsMember:
    if person := launch.as_person(platform.admits_administrators):
        return person
    if launch.is_test_student:
        raise LaunchRefused(
            "The LMS's test student cannot open Grader, since it would count as one of the class. "
            "Leave Student View and open the link as yourself. Staff can try every exercise."
        )
    roles = ", ".join(role.rpartition("/")[2] for role in launch.roles[:10]) or "none"
    raise LaunchRefused(
        f"Only a course's students and staff may open Grader. The LMS gave these roles: {roles}."
    )


def _linked_course(session: Session, platform_id: int, launch: Launch) -> LinkedCourse:
    key = {"platform_id": platform_id, "deployment": launch.deployment, "lms_id": launch.context_id}
    link = session.scalar(select(LinkedCourse).filter_by(**key))
    if not link:
        course = _new_course(session, launch)
        session.add(link := LinkedCourse(**key, course_id=course.id, title=course.title))
    link.title = launch.context_title or link.title
    link.members_url = launch.members_url or link.members_url
    link.line_items_url = launch.line_items_url or link.line_items_url
    session.flush()
    return link


def _new_course(session: Session, launch: Launch) -> Course:
    title = launch.context_title or "Untitled course"
    words = re.findall(r"[a-z0-9]+", title.lower()[:40]) or ["course"]
    course = Course(
        slug="-".join([*words, new_token()[:6]]),
        title=title,
        time_zone=launch.time_zone if launch.time_zone in time_zones() else "UTC",
        join_token=new_token(),
        is_joinable=False,  # The LMS says who is in it.
    )
    session.add(course)
    session.flush()
    return course


def _link_column(session: Transaction, link: LinkedCourse, launch: Launch) -> None:
    if not launch.activity or not launch.line_item_url:
        return
    activities = lti_activities.of_course(session, link.course_id)
    if activity := lti_activities.named_by(launch.activity, activities):
        lti_activities.link_column(session, link, launch.line_item_url, activity)
