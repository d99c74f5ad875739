"""The page on which staff settle, many at a time, who is the same person."""

import re

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.engine.model.plurals import count
from grader.services.access.course_access import CourseAccess
from grader.services.core.errors import Invalid, NotFound
from grader.services.people import merging
from grader.web.shared.views import Pages, redirect_to

blueprint = Pages("matches", __name__, url_prefix="/courses/<course>/people/matches")

AT_ONCE = 500
# One enrolment to confirm, or two to merge.
_TICKED = re.compile(r"([0-9]{1,10})(?:-([0-9]{1,10}))?")


@blueprint.get("")
def matches_page(course: CourseAccess) -> str:
    matches = merging.likely_matches(course)
    pairs = matches.pairs[:AT_ONCE]
    return render_template(
        "people/matches.html",
        course=course,
        pairs=pairs,
        unconfirmed=matches.unconfirmed[: AT_ONCE - len(pairs)],
        more=max(0, len(matches.pairs) + len(matches.unconfirmed) - AT_ONCE),
    )


@blueprint.post("", on_error=matches_page)
def settle(course: CourseAccess) -> ResponseReturnValue:
    course.require("people")
    ticked = [found for text in request.form.getlist("same") if (found := _TICKED.fullmatch(text))]
    if not 0 < len(ticked) <= AT_ONCE:
        raise Invalid("same", f"Tick from 1 to {AT_ONCE} matches.")
    refusals = []
    for found in ticked:
        try:
            if found[2]:
                merging.merge(course, int(found[1]), int(found[2]))
            else:
                merging.settle_match(course, int(found[1]), same=True)
        except (Invalid, NotFound) as refusal:  # One that cannot be settled does not hold up the rest.
            refusals.append(refusal)
    if refusals:
        raise Invalid("same", f"{len(refusals)} of {len(ticked)} could not be settled. {refusals[0]}")
    return redirect_to("pages.people.people_page", f"Settled for {count(len(ticked), 'student')}.")


@blueprint.post("/part", on_error=matches_page)
def part(course: CourseAccess) -> ResponseReturnValue:
    merging.settle_match(course, request.form.get("person", 0, type=int), same=False)
    return redirect_to(
        ".matches_page",
        "The account is unlinked from the roster entry. Remove the account if it is a stranger.",
    )
