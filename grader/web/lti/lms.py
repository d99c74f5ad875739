"""A course's pages for its LMS: where launches land, picking content, and the roster."""

from flask import flash, g, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.engine.model.plurals import count
from grader.services.access.course_access import CourseAccess, list_courses
from grader.services.accounts import accounts
from grader.services.core.errors import Invalid
from grader.services.exercises.exercises import list_exercises
from grader.services.lti import linked_courses
from grader.services.lti.lti_activities import open_activity
from grader.services.lti.lti_platforms import frame_origins, origin_of
from grader.services.lti.protocol import deep_linking, syncing
from grader.services.lti.protocol.launching import PICKING_LIFE
from grader.web.lti.handshake import addresses
from grader.web.shared import framing, lms_sign_ins
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("lms", __name__, url_prefix="/courses/<course>/lms")

_PICKING = "picking-"  # a cookie for each course, with the token of an LMS's open request to pick content


@blueprint.get("/open")
def open_link(course: CourseAccess) -> ResponseReturnValue:
    _end_picking(course)  # They have left the picker without an answer.
    if not (key := request.args.get("activity")):
        needs_filling = "manage" in course.rights and linked_courses.get_links(course).is_empty
        return redirect_to(".lms_page" if needs_filling else "pages.courses.course_page")
    activity = open_activity(course, key)
    if len(activity.slugs) == 1:
        return redirect_to("pages.lesson.lesson_page", slug=activity.slugs[0])
    exercises = [each for each in list_exercises(course) if each.slug in activity.slugs]
    return render_template("lti/assignment.html", course=course, activity=activity, exercises=exercises)


@blueprint.before_app_request
def _list_every_launched_course() -> ResponseReturnValue | None:
    """The usual list is of one sign-in, and each launched course has its own."""
    if request.endpoint != "pages.courses.index" or len(lms_sign_ins.held()) < 2:
        return None
    if launch := lms_sign_ins.for_request(has_other_sign_in="token" in session):
        return redirect_to("pages.lms.open_courses", course=launch.course)
    return None


@blueprint.get("/courses")
def open_courses(course: CourseAccess) -> str:
    actors = (accounts.actor_for_session(course.context, each.token) for each in lms_sign_ins.held())
    courses = [each for actor in filter(None, actors) for each in list_courses(course.context, actor)]
    return render_template("courses/courses.html", courses=courses)


@blueprint.app_template_global()
def picker_url() -> str | None:
    """The way back for an instructor who left the picker, as to add exercises."""
    course = (request.view_args or {}).get("course", "")
    token = framing.cookies(_PICKING).get(course)
    if not token or "launch" not in g or request.endpoint in ("pages.lms.pick_page", "pages.lms.pick"):
        return None
    return url_for("pages.lms.pick_page", course=course, token=token)


def _end_picking(course: CourseAccess) -> None:
    if course.slug in framing.cookies(_PICKING):
        framing.drop_cookie(_PICKING + course.slug)


@blueprint.get("/pick/<token>")
def pick_page(course: CourseAccess, token: str) -> str:
    choices = deep_linking.choices(course, token)
    framing.set_cookie(_PICKING + course.slug, token, PICKING_LIFE)
    return render_template(
        "lti/pick.html",
        choices=choices,
        course=course,
        whole_course=deep_linking.WHOLE_COURSE,
    )


@blueprint.post("/pick/<token>", on_error=pick_page)
def pick(course: CourseAccess, token: str) -> str:
    picked = [] if "cancel" in request.form else request.form.getlist("activity")
    if not picked and "cancel" not in request.form:
        raise Invalid("activity", "Pick what the link should open.")
    reply = deep_linking.reply(course, token, picked, addresses().launch)
    _end_picking(course)
    # The form goes to the LMS, which may redirect to any of its origins.
    g.form_origins = [origin_of("return URL", reply.url), *frame_origins(course.context)]
    return render_template("lti/reply.html", reply=reply)


@blueprint.get("")
def lms_page(course: CourseAccess, code: str | None = None) -> str:
    return render_template(
        "lti/course.html", links=linked_courses.get_links(course), course=course, code=code
    )


@blueprint.post("/<int:link_id>/sync", on_error=lms_page)
def sync(course: CourseAccess, link_id: int) -> ResponseReturnValue:
    done = syncing.sync(course, link_id)
    columns = (
        f"Its grade columns could not be read. {done.columns_problem}"
        if done.columns_problem
        else f"Found {count(done.new_columns, 'new grade column')}."
    )
    flash(
        f"The LMS lists {count(done.members, 'member')}: {done.added} new, {done.removed} removed. {columns}"
    )
    return redirect_to(".lms_page")


@blueprint.post("/<int:link_id>/unlink", on_error=lms_page)
def unlink(course: CourseAccess, link_id: int) -> ResponseReturnValue:
    linked_courses.unlink(course, link_id)
    return redirect_to(".lms_page", "The LMS course is no longer linked.")


@blueprint.post("/codes", on_error=lms_page)
def new_code(course: CourseAccess) -> str:
    return lms_page(course, linked_courses.new_code(course, request.form.get("use", "")))


@blueprint.post("/code", on_error=lms_page)
def use_code(course: CourseAccess) -> ResponseReturnValue:
    if arrived := linked_courses.use_code(course, request.form.get("code", "")):
        lms_sign_ins.begin(arrived)
        flash("Your LMS course now opens this course. Sync the roster to bring in its students.")
    else:
        flash("The exercises are copied. Assignments came as drafts, so check their dates and publish them.")
    slug = arrived.course if arrived else course.slug
    if token := framing.cookies(_PICKING).get(course.slug):
        return redirect_to(".pick_page", course=slug, token=token)
    return redirect_to(".lms_page", course=slug)
