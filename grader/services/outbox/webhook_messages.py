"""A webhook's deliveries: writing them, and sending them signed as Standard Webhooks specifies."""

import base64
import hmac
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from grader.services.core import outgoing
from grader.services.core.context import Context
from grader.services.core.text import new_token
from grader.services.outbox.delivery_queue import NEW_DELIVERIES, URGENT, DeliveryResult, close, unreachable
from grader.store.database import DatabaseClock
from grader.store.models.base import now
from grader.store.models.outbox import Delivery, Event, Webhook
from grader.store.transaction import Transaction

SECRET_PREFIX = "whsec_"
GONE = "It answered 410 Gone."
_NOT_SENT = "Not sent, since the webhook was turned off."


@dataclass(frozen=True)
class WebhookMessage:
    webhook_id: int
    url: str
    secret: str = field(repr=False)
    id: str
    body: bytes

    def send(self, context: Context) -> DeliveryResult:
        sent_at, key = int(time.time()), base64.b64decode(self.secret.removeprefix(SECRET_PREFIX))
        signature = hmac.digest(key, f"{self.id}.{sent_at}.".encode() + self.body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": self.id,
            "webhook-timestamp": str(sent_at),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        response = outgoing.call(
            context.settings, "POST", self.url, headers=headers, content=self.body, max_bytes=4096
        )
        if response.ok:
            return DeliveryResult("delivered", response.words)
        if response.status == 410:
            with context.writing() as session:
                turn_off(session, self.webhook_id, GONE)
            return DeliveryResult("refused", response.words)
        if response.status == 429 or response.status >= 500:
            return unreachable(response)
        return DeliveryResult("later", response.words)


def subscribers(session: Session, course_id: int, event: Event) -> list[int]:
    """Those found cannot be deleted until the transaction ends, so writing to them cannot fail it."""
    query = (
        select(Webhook.id, Webhook.events)
        .filter_by(course_id=course_id, off_because=None)
        .with_for_update(read=True, key_share=True)
    )
    return [webhook_id for webhook_id, events in session.execute(query) if event in events]


def add(
    session: Transaction,
    course_id: int,
    webhook_ids: list[int],
    event: Event,
    payloads: Iterable[dict[str, Any]],
    exercise_id: int | None = None,
) -> None:
    """A delivery of each payload to each webhook."""
    rows, moment = [], now()
    for data in payloads:
        body = {"type": event, "timestamp": moment, "data": data}
        encoded = json.dumps(body, default=datetime.isoformat, separators=(",", ":")).encode()
        rows += [
            {
                "webhook_id": webhook_id,
                "destination": f"webhook {webhook_id}",
                "enrolment_id": data.get("enrolment_id"),
                "message_id": f"msg_{new_token()}",
                "body": encoded,
            }
            for webhook_id in webhook_ids
        ]
    if rows:
        due_at = URGENT if event == "test" else DatabaseClock()
        shared = {"course_id": course_id, "exercise_id": exercise_id, "event": event, "queued_at": moment}
        session.connection().execute(insert(Delivery).values(due_at=due_at, **shared), rows)
        session.after_commit.add(NEW_DELIVERIES.notify)


def prepare(session: Session, delivery: Delivery) -> WebhookMessage | None:
    webhook = session.get_one(Webhook, delivery.webhook_id)
    if webhook.off_because:
        close(delivery, "failed", _NOT_SENT)
        return None
    assert delivery.message_id and delivery.body
    return WebhookMessage(webhook.id, webhook.url, webhook.secret, delivery.message_id, delivery.body)


def turn_off(session: Session, webhook_id: int, because: str) -> None:
    session.execute(update(Webhook).filter_by(id=webhook_id).values(off_because=because))
    session.execute(
        update(Delivery)
        .filter_by(webhook_id=webhook_id, state="pending", lease=None)
        .values(state="failed", words=_NOT_SENT, due_at=None)
    )
