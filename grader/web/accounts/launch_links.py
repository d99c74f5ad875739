"""Where a launch link lands. Only a press of its button uses it up, which no prefetch or scanner makes."""

from flask import render_template, session
from flask.typing import ResponseReturnValue

from grader.services.accounts import launch_links
from grader.services.core.context import Context
from grader.web.shared import visitor
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("launch_links", __name__, url_prefix="/launch/<token>")


@blueprint.get("")
def launch_page(context: Context, token: str) -> str:
    return render_template("accounts/launch.html", to=launch_links.read_link(context, token))


@blueprint.post("", on_error=launch_page)
def launch(context: Context, token: str) -> ResponseReturnValue:
    to, sign_in = launch_links.use_link(context, token, session.get("token", ""))
    visitor.keep_sign_in(sign_in)
    return redirect_to("pages.lesson.lesson_page", course=to.course_slug, slug=to.exercise_slug)
