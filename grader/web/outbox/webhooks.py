"""Adding, testing and removing a course's webhooks."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.outbox import webhooks
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("webhooks", __name__, url_prefix="/courses/<course>/webhooks")


@blueprint.get("")
def webhooks_page(course: str, added: webhooks.NewWebhook | None = None, **_ids: int) -> str:
    return render_template(
        "outbox/webhooks.html",
        webhooks=webhooks.list_webhooks(context(), user(), course),
        course=get_course(context(), user(), course),
        events=webhooks.EVENTS,
        added=added,
    )


@blueprint.post("")
@on_error(webhooks_page)
def add(course: str) -> ResponseReturnValue:
    """No redirect, which would have to carry the secret in a cookie."""
    url, events = request.form.get("url", ""), request.form.getlist("events")
    added = webhooks.add_webhook(context(), user(), course, url, events)
    return webhooks_page(course, added), 201, {"Cache-Control": "no-store"}


@blueprint.post("/<int:webhook_id>/events")
@on_error(webhooks_page)
def choose_events(course: str, webhook_id: int) -> ResponseReturnValue:
    webhooks.change_webhook(context(), user(), course, webhook_id, events=request.form.getlist("events"))
    return _done(course, "The events are saved.")


@blueprint.post("/<int:webhook_id>/<any(on, off):switch>")
def turn(course: str, webhook_id: int, switch: str) -> ResponseReturnValue:
    webhooks.change_webhook(context(), user(), course, webhook_id, is_on=switch == "on")
    return _done(course, f"The webhook is {switch}.")


@blueprint.post("/<int:webhook_id>/test")
@on_error(webhooks_page)
def send_test(course: str, webhook_id: int) -> ResponseReturnValue:
    webhooks.send_test(context(), user(), course, webhook_id)
    flash("The test is on its way.")
    return redirect(url_for("pages.deliveries.deliveries_page", course=course), 303)


@blueprint.post("/<int:webhook_id>/delete")
def delete(course: str, webhook_id: int) -> ResponseReturnValue:
    webhooks.delete_webhook(context(), user(), course, webhook_id)
    return _done(course, "The webhook is deleted.")


def _done(course: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".webhooks_page", course=course), 303)
