"""The outbox as a course's staff see it, and their retries."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from sqlalchemy import exists, func, select, tuple_, update
from sqlalchemy.orm import Session

from grader.services.access import audit
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor, require
from grader.services.core.context import Context
from grader.services.core.errors import Invalid, NotFound
from grader.services.outbox.delivery_queue import URGENT, restart_values, ring_on_commit
from grader.services.outbox.webhooks import host_of
from grader.store.database import DatabaseClock
from grader.store.models import Enrolment, Exercise, User
from grader.store.models.assignments import Assignment
from grader.store.models.lti import LineItem, LinkedCourse
from grader.store.models.outbox import Delivery, Event, State, Webhook

PAGE_SIZE = 50
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_UNDELIVERED = Delivery.state.in_(["pending", "failed"])
_CAN_BE_SENT = ~exists().where(Webhook.id == Delivery.webhook_id, Webhook.off_because.is_not(None))
_AS_STORED = ("id", "event", "state", "tries", "words", "queued_at", "tried_at", "webhook_id", "enrolment_id")
_LIST = (
    select(
        *(getattr(Delivery, name) for name in _AS_STORED),
        Delivery.due_at,
        Delivery.lease,
        Webhook.url,
        LinkedCourse.title.label("lms_course"),
        User.name.label("student"),
        func.coalesce(Exercise.slug, Assignment.title).label("about"),
    )
    .outerjoin_from(Delivery, Webhook)
    .outerjoin(LineItem, LineItem.id == Delivery.line_item_id)
    .outerjoin(LinkedCourse, LinkedCourse.id == LineItem.linked_course_id)
    .outerjoin(Enrolment, Enrolment.id == Delivery.enrolment_id)
    .outerjoin(User, User.id == Enrolment.user_id)
    .outerjoin(Exercise, Exercise.id == func.coalesce(Delivery.exercise_id, LineItem.exercise_id))
    .outerjoin(Assignment, Assignment.id == LineItem.assignment_id)
    .order_by(Delivery.queued_at.desc(), Delivery.id.desc())
    .limit(PAGE_SIZE + 1)
)


@dataclass(frozen=True)
class DeliveryView:
    id: int
    event: Event
    state: State
    tries: int
    words: str  # the other side's last answer, or why there was none
    queued_at: datetime
    tried_at: datetime | None
    next_try_at: datetime | None  # at the earliest
    webhook_id: int | None
    to: str  # a webhook's host, or the title of the LMS's course
    enrolment_id: int | None
    student: str | None
    about: str | None  # an exercise's slug or an assignment's title


@dataclass(frozen=True)
class DeliveryPage:
    deliveries: list[DeliveryView]
    next: str | None  # as `after`, it gives the page of older ones
    undelivered: dict[State, int]  # in the whole course


def list_deliveries(
    context: Context, actor: Actor, course_slug: str, *, state: str | None = None, after: str | None = None
) -> DeliveryPage:
    course = get_course(context, actor, course_slug, needs="manage")
    require(course.rights, "read")  # They name students, and an LMS's words can quote a mark.
    query = _LIST.where(Delivery.course_id == course.id)
    if state:
        if state not in get_args(State):
            raise Invalid("state", f"The state must be one of: {', '.join(get_args(State))}.")
        query = query.where(Delivery.state == state)
    if after:
        if not (key := re.fullmatch(r"([0-9]{1,16})-([0-9]{1,18})", after)):
            raise Invalid("after", "This is not a place in the list. Start again from the first page.")
        place = _EPOCH + int(key[1]) * _MICROSECOND, int(key[2])
        query = query.where(tuple_(Delivery.queued_at, Delivery.id) < place)
    counts = select(Delivery.state, func.count()).filter_by(course_id=course.id).where(_UNDELIVERED)
    with context.reading() as session:
        views = [_view(row) for row in session.execute(query)]
        undelivered = dict(session.execute(counts.group_by(Delivery.state)).all())
    last = views[PAGE_SIZE - 1] if len(views) > PAGE_SIZE else None
    following = f"{(last.queued_at - _EPOCH) // _MICROSECOND}-{last.id}" if last else None
    return DeliveryPage(views[:PAGE_SIZE], following, undelivered)


def retry(context: Context, actor: Actor, course_slug: str, delivery_id: int) -> None:
    """Whatever its state. A message keeps its id, and a score is sent as it is now, even if unchanged."""
    course = get_course(context, actor, course_slug, needs="manage")
    query = select(Delivery.event, Delivery.enrolment_id).filter_by(id=delivery_id, course_id=course.id)
    with context.writing() as session:
        if not (found := session.execute(query).first() if 0 < delivery_id < 2**63 else None):
            raise NotFound("There is no such delivery.")
        if not _start_over(session, URGENT, Delivery.id == delivery_id):
            raise Invalid("delivery", "Its webhook is off. Turn it on first.")
        action = f"sent a {found.event} delivery again"
        audit.record(session, actor, course.id, action, enrolment_id=found.enrolment_id)


def retry_undelivered(context: Context, actor: Actor, course_slug: str) -> int:
    """All that failed or are waiting, but for tests and those of webhooks that are off. Gives how many."""
    course = get_course(context, actor, course_slug, needs="manage")
    # A row that is locked is being sent or queued just now, and waiting for it could deadlock.
    chosen = (
        select(Delivery.id)
        .where(Delivery.course_id == course.id, _UNDELIVERED, Delivery.event != "test")
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
    with context.writing() as session:
        if count := _start_over(session, DatabaseClock(), Delivery.id.in_(chosen)):
            audit.record(session, actor, course.id, f"retried the undelivered deliveries ({count:,})")
    return count


def _start_over(session: Session, due_at: Any, which: Any) -> int:
    ring_on_commit(session)
    change = update(Delivery).where(which, _CAN_BE_SENT).values(**restart_values(due_at), lms_has=None)
    return session.connection().execute(change).rowcount


def _view(row: Any) -> DeliveryView:
    return DeliveryView(
        **{name: getattr(row, name) for name in (*_AS_STORED, "student", "about")},
        next_try_at=datetime.fromtimestamp(row.due_at, UTC) if row.due_at and not row.lease else None,
        to=host_of(row.url) if row.url else row.lms_course,
    )
