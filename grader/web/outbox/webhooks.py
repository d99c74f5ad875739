"""Adding, testing and removing a course's webhooks."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.services.access.course_access import CourseAccess
from grader.services.outbox import webhooks
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("webhooks", __name__, url_prefix="/courses/<course>/webhooks")


@blueprint.get("")
def webhooks_page(course: CourseAccess, added: webhooks.NewWebhook | None = None) -> str:
    return render_template(
        "outbox/webhooks.html",
        webhooks=webhooks.list_webhooks(course),
        course=course,
        events=webhooks.EVENTS,
        added=added,
    )


@blueprint.post("", on_error=webhooks_page)
def add(course: CourseAccess) -> ResponseReturnValue:
    """No redirect, which would have to carry the secret in a cookie."""
    url, events = request.form.get("url", ""), request.form.getlist("events")
    added = webhooks.add_webhook(course, url, events)
    return webhooks_page(course, added), 201, {"Cache-Control": "no-store"}


@blueprint.post("/<int:webhook_id>/events", on_error=webhooks_page)
def choose_events(course: CourseAccess, webhook_id: int) -> ResponseReturnValue:
    webhooks.change_webhook(course, webhook_id, events=request.form.getlist("events"))
    return redirect_to(".webhooks_page", "The events are saved.")


@blueprint.post("/<int:webhook_id>/<any(on, off):switch>")
def turn(course: CourseAccess, webhook_id: int, switch: str) -> ResponseReturnValue:
    webhooks.change_webhook(course, webhook_id, is_on=switch == "on")
    return redirect_to(".webhooks_page", f"The webhook is {switch}.")


@blueprint.post("/<int:webhook_id>/test", on_error=webhooks_page)
def send_test(course: CourseAccess, webhook_id: int) -> ResponseReturnValue:
    webhooks.send_test(course, webhook_id)
    return redirect_to("pages.deliveries.deliveries_page", "The test is on its way.")


@blueprint.post("/<int:webhook_id>/delete")
def delete(course: CourseAccess, webhook_id: int) -> ResponseReturnValue:
    webhooks.delete_webhook(course, webhook_id)
    return redirect_to(".webhooks_page", "The webhook is deleted.")
