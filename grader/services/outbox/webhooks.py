"""A course's webhooks, as its staff manage them."""

import base64
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import httpx
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.services.access import audit
from grader.services.access.course_access import CourseAccess
from grader.services.access.rights import Actor
from grader.services.core.errors import Invalid, NotFound, Throttled
from grader.services.core.outgoing import clean_url, is_private
from grader.services.core.text import is_id
from grader.services.outbox import webhook_messages
from grader.store.models.base import now
from grader.store.models.outbox import Delivery, Event, Webhook

MAX_WEBHOOKS = 10
MAX_TESTS_A_MINUTE = 10
EVENTS: dict[Event, str] = {
    "submission.graded": "A submission has a result, or a new one after a regrade.",
    "grade.changed": "A student's mark for an exercise has changed, for any reason.",
}


@dataclass(frozen=True)
class WebhookView:
    id: int
    url: str
    events: tuple[str, ...]
    off_because: str | None  # None while it is on
    created_at: datetime


@dataclass(frozen=True)
class NewWebhook(WebhookView):
    secret: str  # given out this once


def list_webhooks(course: CourseAccess) -> list[WebhookView]:
    course.require("manage")
    with course.context.reading() as session:
        found = session.scalars(select(Webhook).filter_by(course_id=course.id).order_by(Webhook.id))
        return [WebhookView(**_shown(webhook)) for webhook in found]


def add_webhook(course: CourseAccess, url: str, events: Sequence[str]) -> NewWebhook:
    course.require("manage", "read")  # which its events amount to
    secret = webhook_messages.SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(course_id=course.id, url=_clean_address(url), events=_clean(events), secret=secret)
    with course.locked() as session:
        urls = session.scalars(select(Webhook.url).filter_by(course_id=course.id)).all()
        if webhook.url in urls:
            raise Invalid(
                "url", "There is a webhook to this address already. For a new secret, delete it first."
            )
        if len(urls) >= MAX_WEBHOOKS:
            raise Invalid("url", f"A course may have at most {MAX_WEBHOOKS} webhooks.")
        session.add(webhook)
        _record(session, course.actor, webhook, "added")
    return NewWebhook(**_shown(webhook), secret=secret)


def change_webhook(
    course: CourseAccess, webhook_id: int, *, events: Sequence[str] | None = None, is_on: bool | None = None
) -> WebhookView:
    """None leaves a thing as it is. Turning it off fails the deliveries that were waiting."""
    course.require("manage", "read")
    with course.context.writing() as session:
        webhook = _find(session, course.id, webhook_id)
        if events is not None and _clean(events) != webhook.events:
            webhook.events = _clean(events)
            _record(session, course.actor, webhook, "changed the events of")
        if is_on and webhook.off_because:
            webhook.off_because = None
            _record(session, course.actor, webhook, "turned on")
        if is_on is False and not webhook.off_because:
            webhook_messages.turn_off(session, webhook.id, "Staff turned it off.")
            _record(session, course.actor, webhook, "turned off")
        return WebhookView(**_shown(webhook))


def delete_webhook(course: CourseAccess, webhook_id: int) -> None:
    course.require("manage")
    with course.context.writing() as session:
        webhook = _find(session, course.id, webhook_id)
        _record(session, course.actor, webhook, "deleted")
        session.delete(webhook)


def send_test(course: CourseAccess, webhook_id: int) -> None:
    """It is tried once."""
    course.require("manage")
    recent = select(func.count()).where(
        Delivery.course_id == course.id,
        Delivery.queued_at > now() - timedelta(minutes=1),
        Delivery.event == "test",
    )
    with course.context.writing() as session:
        if _find(session, course.id, webhook_id).off_because:
            raise Invalid("webhook", "This webhook is off. Turn it on first.")
        if session.scalars(recent).one() >= MAX_TESTS_A_MINUTE:
            raise Throttled(f"A course may send {MAX_TESTS_A_MINUTE} tests a minute.", 60)
        webhook_messages.add(session, course.id, [webhook_id], "test", [{"course": course.slug}])


def host_of(url: str) -> str:
    """The rest of an address can be a secret."""
    return httpx.URL(url).netloc.decode()


def _find(session: Session, course_id: int, webhook_id: int) -> Webhook:
    query = select(Webhook).filter_by(id=webhook_id, course_id=course_id).with_for_update(key_share=True)
    if not (webhook := session.scalar(query) if is_id(webhook_id) else None):
        raise NotFound("There is no such webhook.")
    return webhook


def _clean_address(url: str) -> str:
    url = clean_url("url", url)
    if httpx.URL(url).scheme != "https" and not is_private(url):
        raise Invalid(
            "url",
            "Use an https address, since deliveries hold students' marks. "
            "Plain http is only for a server on a private network.",
        )
    return url


def _clean(events: Sequence[str]) -> list[str]:
    if not events or not set(events) <= set(EVENTS):
        raise Invalid("events", f"Choose one or more of these events: {', '.join(EVENTS)}.")
    return [event for event in EVENTS if event in events]


def _record(session: Session, actor: Actor, webhook: Webhook, did: str) -> None:
    audit.record(session, actor, webhook.course_id, f"{did} the webhook to {host_of(webhook.url)}")


def _shown(webhook: Webhook) -> dict[str, Any]:
    names = "id", "url", "off_because", "created_at"
    return {name: getattr(webhook, name) for name in names} | {"events": tuple(webhook.events)}
