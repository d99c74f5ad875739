"""What was sent to webhooks and LMSs, what they answered, and sending it again."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.outbox import deliveries
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("deliveries", __name__, url_prefix="/courses/<course>/deliveries")


@blueprint.get("")
def deliveries_page(course: str, **_ids: int) -> str:
    state, after = request.args.get("state"), request.args.get("after")
    return render_template(
        "outbox/deliveries.html",
        page=deliveries.list_deliveries(context(), user(), course, state=state, after=after),
        course=get_course(context(), user(), course),
        state=state,
        after=after,
    )


@blueprint.post("/<int:delivery_id>/retry")
@on_error(deliveries_page)
def retry(course: str, delivery_id: int) -> ResponseReturnValue:
    deliveries.retry(context(), user(), course, delivery_id)
    return _done(course, "It is on its way again.")


@blueprint.post("/retry")
def retry_undelivered(course: str) -> ResponseReturnValue:
    count = deliveries.retry_undelivered(context(), user(), course)
    return _done(course, f"{count:,} {'delivery is' if count == 1 else 'deliveries are'} on the way again.")


def _done(course: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".deliveries_page", course=course, state=request.args.get("state")), 303)
