"""Answering an LMS that asks an instructor to pick what a link opens."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from grader.services.access.course_access import CourseAccess
from grader.services.core import tickets
from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import new_token
from grader.services.lti import lti_activities
from grader.services.lti.lti_activities import Activity
from grader.services.lti.protocol import keys
from grader.services.lti.protocol.messages import DEEP_LINKING, LTI, DeepLinkSettings
from grader.store.models.lti import LinkedCourse, Platform

WHOLE_COURSE = "course"


@dataclass(frozen=True)
class Choices:
    activities: list[Activity]
    allows_several: bool


@dataclass(frozen=True)
class DeepLinkResponse:
    url: str
    jwt: str


def choices(course: CourseAccess, token: str) -> Choices:
    course.require("author")
    with course.context.reading() as session:
        _, picking = _request(session, course, token)
        return Choices(lti_activities.of_course(session, course.id), bool(picking.accept_multiple))


def reply(course: CourseAccess, token: str, picked: list[str], launch_url: str) -> DeepLinkResponse:
    """`picked` are keys of activities, or `WHOLE_COURSE`. An empty list cancels."""
    course.require("author")
    with course.context.reading() as session:
        link, picking = _request(session, course, token)
        platform = session.get_one(Platform, link.platform_id)
        activities = lti_activities.of_course(session, course.id)
    if len(picked) > 1 and not picking.accept_multiple:
        raise Invalid("activity", "The LMS takes only one link here.")
    items = [_item(key, course, activities) for key in dict.fromkeys(picked)]
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": new_token(),
        f"{LTI}version": "1.3.0",
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}deployment_id": link.deployment,
        f"{DEEP_LINKING}content_items": [
            {"type": "ltiResourceLink", "url": launch_url, **each} for each in items
        ],
    }
    if picking.data is not None:
        claims[f"{DEEP_LINKING}data"] = picking.data
    return DeepLinkResponse(picking.deep_link_return_url, keys.sign(course.context, claims))


def _request(session: Session, course: CourseAccess, token: str) -> tuple[LinkedCourse, DeepLinkSettings]:
    held = tickets.read(session, "pick", token)
    link = session.get(LinkedCourse, held[0]) if held else None
    if not link or link.course_id != course.id:
        raise NotFound("This request from the LMS is too old. Close this window and start again there.")
    return link, DeepLinkSettings.model_validate(held[1])


def _item(key: str, course: CourseAccess, activities: list[Activity]) -> dict[str, Any]:
    if key == WHOLE_COURSE:
        return {"title": course.title}
    activity = lti_activities.named_by(key, activities)
    if not activity:
        raise Invalid("activity", "That is no longer in the course. Pick again.")
    item: dict[str, Any] = {"title": activity.title, "custom": {"activity": activity.key}}
    if activity.points:
        item["lineItem"] = {
            "label": activity.title,
            "scoreMaximum": activity.points,
            "resourceId": activity.key,
        }
    if activity.due_at:  # for the LMS's own late policy
        item["submission"] = {"endDateTime": activity.due_at.isoformat()}
    return item
