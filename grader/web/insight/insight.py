"""How the class is doing, at all the exercises and at one."""

from flask import Blueprint, render_template

from grader.handlers import context
from grader.services.access.course_access import get_course
from grader.services.insight import insight
from grader.web.shared.charts.time_chart import running_totals_svg
from grader.web.shared.visitor import user

blueprint = Blueprint("insight", __name__, url_prefix="/courses/<course>/insight")


@blueprint.get("")
def overview_page(course: str) -> str:
    overview = insight.get_overview(context(), user(), course)
    return render_template(
        "insight/overview.html", overview=overview, course=get_course(context(), user(), course)
    )


@blueprint.get("/<slug>")
def exercise_page(course: str, slug: str) -> str:
    return render_template(
        "insight/exercise.html",
        insight=insight.get_insight(context(), user(), course, slug),
        course=get_course(context(), user(), course),
        running_totals_svg=running_totals_svg,
        MOST_ATTEMPTS_SHOWN=insight.MOST_ATTEMPTS_SHOWN,
    )
