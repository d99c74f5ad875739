"""Delivering the outbox. Each destination with work gets a thread, so a dead one delays no other."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from grader.services.core.context import Context
from grader.services.core.errors import DatabaseUnavailable
from grader.services.core.outgoing import CallFailed
from grader.services.outbox import delivery_queue, lms_scores, webhook_messages
from grader.services.outbox.delivery_queue import NEW_DELIVERIES, URGENT, Outcome
from grader.services.outbox.lms_scores import Score

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0
PRUNE_SECONDS = 3600.0
MAX_THREADS = 64
MAX_REST_SECONDS = 60.0
_TURN = 100  # deliveries, after which a thread makes way for destinations that have waited longer
_PARTING_SECONDS = 3.0

SendScore = Callable[[Context, Score], Outcome]


def deliver_one(context: Context, destination: str, send_score: SendScore) -> Outcome | None:
    """None if nothing is due. No transaction is open during the call."""
    with context.writing() as session:
        if not (delivery := delivery_queue.claim(session, destination)):
            return None
        prepare = webhook_messages.prepare if delivery.webhook_id else lms_scores.prepare
        parcel = prepare(session, delivery)
    if not parcel:
        return Outcome("delivered", "")  # `prepare` found nothing to send, and closed it
    try:
        outcome = send_score(context, parcel) if isinstance(parcel, Score) else parcel.send(context)
    except CallFailed as error:
        outcome = Outcome("unreachable", str(error))
    except DatabaseUnavailable:
        raise
    except Exception:
        log.exception("Delivery %d could not be made.", delivery.id)
        outcome = Outcome("later", "Something went wrong on our side. The server's log has the cause.")
    accepted = parcel.as_accepted() if isinstance(parcel, Score) and outcome.verdict == "delivered" else {}
    with context.writing() as session:
        delivery_queue.settle(session, delivery, outcome, **accepted)
    return outcome


@dataclass(frozen=True)
class _Rest:
    seconds: float = 0
    until: float = 0


class Courier:
    """Every serving process runs one. Leases keep replicas from sending the same delivery."""

    def __init__(self, context: Context, send_score: SendScore) -> None:
        self._context, self._send_score = context, send_score
        self._stopping = False
        self._busy: dict[str, threading.Thread] = {}
        self._rests: dict[str, _Rest] = {}
        self._dispatcher = threading.Thread(target=self._keep_dispatching, name="outbox", daemon=True)
        self._dispatcher.start()

    def close(self) -> None:
        """A call that outlasts a short wait is made again when its lease ends."""
        self._stopping = True
        NEW_DELIVERIES.ring()
        deadline = time.monotonic() + _PARTING_SECONDS
        self._dispatcher.join(_PARTING_SECONDS)
        for thread in list(self._busy.values()):
            thread.join(max(0, deadline - time.monotonic()))

    def _keep_dispatching(self) -> None:
        prune_at = time.monotonic()
        while not self._stopping:
            try:
                with suppress(DatabaseUnavailable):
                    self._dispatch()
                    if time.monotonic() >= prune_at:
                        prune_at = time.monotonic() + PRUNE_SECONDS
                        delivery_queue.prune(self._context)
            except Exception:
                log.exception("The outbox could not be read.")
            NEW_DELIVERIES.wait(POLL_SECONDS)

    def _dispatch(self) -> None:
        # Noted first: a thread that ends from here on outdates what is read below, and rings again.
        was_busy = set(self._busy)
        for due_at, destination in sorted(delivery_queue.due_destinations(self._context)):
            is_resting = due_at != URGENT and time.monotonic() < self._rests.get(destination, _Rest()).until
            if is_resting or destination in was_busy or len(self._busy) >= MAX_THREADS:
                continue
            thread = threading.Thread(target=self._serve, args=(destination,), name="delivery", daemon=True)
            self._busy[destination] = thread
            try:
                thread.start()
            except RuntimeError:
                del self._busy[destination]
                raise

    def _serve(self, destination: str) -> None:
        try:
            self._take_turn(destination)
        except Exception as error:
            if not isinstance(error, DatabaseUnavailable):
                log.exception("Deliveries to %s were interrupted.", destination)
            self._rest(destination)
            return
        finally:
            del self._busy[destination]
        NEW_DELIVERIES.ring()  # what came in meanwhile was passed over

    def _take_turn(self, destination: str) -> None:
        for count in range(_TURN):
            outcome = None if self._stopping else deliver_one(self._context, destination, self._send_score)
            if not outcome:
                if not count:
                    time.sleep(0.05)  # another transaction has the row that was due
                return
            if outcome.verdict == "unreachable":
                self._rest(destination, outcome.wait_seconds)
                return
            self._rests.pop(destination, None)

    def _rest(self, destination: str, asked_seconds: float = 0) -> None:
        """Otherwise a backlog would be thrown, row by row, at a server that is down or throttling us."""
        seconds = min(2 * self._rests.get(destination, _Rest()).seconds or POLL_SECONDS, MAX_REST_SECONDS)
        self._rests[destination] = _Rest(seconds, time.monotonic() + max(seconds, asked_seconds))
