"""Where a launch link lands. Only a press of its button uses it up, which no prefetch or scanner makes."""

from flask import Blueprint, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue

from grader.doors import context
from grader.services import launch_links
from grader.web import visitor
from grader.web.refusals import shown_again

blueprint = Blueprint("launch_links", __name__, url_prefix="/launch/<token>")


@blueprint.get("")
def launch_page(token: str) -> str:
    return render_template("launch.html", to=launch_links.read_link(context(), token))


@blueprint.post("")
@shown_again(launch_page)
def launch(token: str) -> ResponseReturnValue:
    to, sign_in = launch_links.use_link(context(), token, session.get("token", ""))
    if sign_in != session.get("token"):
        visitor.forget()
        session["token"] = sign_in
    return redirect(
        url_for("pages.exercises.exercise_page", course=to.course_slug, slug=to.exercise_slug), 303
    )
