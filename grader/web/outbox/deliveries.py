"""What was sent to webhooks and LMSs, what they answered, and sending it again."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Invalid
from grader.services.outbox import deliveries
from grader.web.shared.query_args import cursor
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("deliveries", __name__, url_prefix="/courses/<course>/deliveries")


@blueprint.get("")
def deliveries_page(course: CourseAccess) -> str:
    state = request.args.get("state")
    return render_template(
        "outbox/deliveries.html",
        page=deliveries.list_deliveries(course, state=state, cursor=cursor()),
        course=course,
        state=state,
        undelivered=deliveries.count_undelivered(course),
        switched_off=deliveries.count_switched_off(course),
    )


@blueprint.post("/<int:delivery_id>/retry", on_error=deliveries_page)
def retry(course: CourseAccess, delivery_id: int) -> ResponseReturnValue:
    deliveries.retry(course, delivery_id)
    return _done("It is on its way again.")


@blueprint.post("/retry", on_error=deliveries_page)
def retry_undelivered(course: CourseAccess) -> ResponseReturnValue:
    if count := deliveries.retry_undelivered(course):
        return _done(f"{count:,} {'delivery is' if count == 1 else 'deliveries are'} being tried again.")
    if deliveries.count_switched_off(course):
        raise Invalid("delivery", "Nothing was sent. Turn the webhook on first.")
    return _done("There was nothing left to retry.")


def _done(message: str) -> ResponseReturnValue:
    return redirect_to(".deliveries_page", message, state=request.args.get("state"))
