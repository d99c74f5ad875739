"""A course's pages for its LMS: where launches land, picking content, and the roster."""

from flask import Blueprint, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.engine.model.plurals import count
from grader.handlers import context
from grader.services.access.course_access import get_course, list_courses
from grader.services.accounts import accounts
from grader.services.core.errors import Invalid
from grader.services.exercises.exercises import list_exercises
from grader.services.lti import linked_courses
from grader.services.lti.lti_activities import open_activity
from grader.services.lti.lti_platforms import frame_origins, origin_of
from grader.services.lti.protocol import deep_linking, syncing
from grader.web.lti.handshake import addresses
from grader.web.shared import lms_sign_ins
from grader.web.shared.errors import on_error
from grader.web.shared.visitor import user

blueprint = Blueprint("lms", __name__, url_prefix="/courses/<course>/lms")


@blueprint.get("/open")
def open_link(course: str) -> ResponseReturnValue:
    found = get_course(context(), user(), course)
    if not (key := request.args.get("activity")):
        needs_filling = (
            "manage" in found.rights and linked_courses.get_links(context(), user(), course).is_empty
        )
        return redirect(
            url_for(".lms_page" if needs_filling else "pages.courses.course_page", course=course), 303
        )
    activity = open_activity(context(), user(), course, key)
    if len(activity.slugs) == 1:
        return redirect(url_for("pages.lesson.lesson_page", course=course, slug=activity.slugs[0]), 303)
    exercises = [each for each in list_exercises(context(), user(), course) if each.slug in activity.slugs]
    return render_template("lti/assignment.html", course=found, activity=activity, exercises=exercises)


@blueprint.before_app_request
def _list_every_launched_course() -> ResponseReturnValue | None:
    """The usual list is of one sign-in, and each launched course has its own."""
    if request.endpoint != "pages.courses.index" or len(lms_sign_ins.held()) < 2:
        return None
    if launch := lms_sign_ins.for_request(has_other_sign_in="token" in session):
        return redirect(url_for("pages.lms.open_courses", course=launch.course), 303)
    return None


@blueprint.get("/courses")
def open_courses(course: str) -> str:
    get_course(context(), user(), course)
    actors = (accounts.actor_for_session(context(), each.token) for each in lms_sign_ins.held())
    courses = [each for actor in filter(None, actors) for each in list_courses(context(), actor)]
    return render_template("courses/courses.html", courses=courses)


@blueprint.get("/pick/<token>")
def pick_page(course: str, token: str) -> str:
    return render_template(
        "lti/pick.html",
        choices=deep_linking.choices(context(), user(), course, token),
        course=get_course(context(), user(), course),
        token=token,
        whole_course=deep_linking.WHOLE_COURSE,
    )


@blueprint.post("/pick/<token>")
@on_error(pick_page)
def pick(course: str, token: str) -> str:
    picked = [] if "cancel" in request.form else request.form.getlist("activity")
    if not picked and "cancel" not in request.form:
        raise Invalid("activity", "Pick what the link should open.")
    reply = deep_linking.reply(context(), user(), course, token, picked, addresses().launch)
    g.form_origins = [origin_of("return URL", reply.url), *frame_origins(context())]  # and where it redirects
    return render_template("lti/reply.html", reply=reply)


@blueprint.get("")
def lms_page(course: str, code: str | None = None, **_form_arguments: object) -> str:
    return render_template(
        "lti/course.html",
        links=linked_courses.get_links(context(), user(), course),
        course=get_course(context(), user(), course),
        code=code,
    )


@blueprint.post("/<int:link_id>/sync")
@on_error(lms_page)
def sync(course: str, link_id: int) -> ResponseReturnValue:
    done = syncing.sync(context(), user(), course, link_id)
    columns = (
        f"Its grade columns could not be read. {done.columns_problem}"
        if done.columns_problem
        else f"Found {count(done.new_columns, 'new grade column')}."
    )
    flash(
        f"The LMS lists {count(done.members, 'member')}: {done.added} new, {done.removed} removed. {columns}"
    )
    return redirect(url_for(".lms_page", course=course), 303)


@blueprint.post("/<int:link_id>/unlink")
@on_error(lms_page)
def unlink(course: str, link_id: int) -> ResponseReturnValue:
    linked_courses.unlink(context(), user(), course, link_id)
    flash("The LMS course is no longer linked.")
    return redirect(url_for(".lms_page", course=course), 303)


@blueprint.post("/codes")
@on_error(lms_page)
def new_code(course: str) -> str:
    return lms_page(course, linked_courses.new_code(context(), user(), course, request.form.get("use", "")))


@blueprint.post("/code")
@on_error(lms_page)
def use_code(course: str) -> ResponseReturnValue:
    if arrived := linked_courses.use_code(context(), user(), course, request.form.get("code", "")):
        lms_sign_ins.begin(arrived)
        flash("Your LMS course now opens this course. Sync the roster to bring in its students.")
        return redirect(url_for(".lms_page", course=arrived.course), 303)
    flash("The exercises are copied. Assignments came as drafts, so check their dates and publish them.")
    if token := request.form.get("picking"):
        return redirect(url_for(".pick_page", course=course, token=token), 303)
    return redirect(url_for(".lms_page", course=course), 303)
